/** What we use of JupyterLite, whose version the `site` extra pins. */
declare module "@jupyterlite/services" {
  import { Contents, Kernel, ServerConnection, Session, SettingManager } from "@jupyterlab/services";
  import { Token } from "@lumino/coreutils";

  export interface KernelOptions {
    id: string;
    name: string;
    location: string;
    sendMessage(message: any): void;
  }
  export interface IKernelSpecs {
    register(kernel: { spec: object; create(options: KernelOptions): Promise<object> }): void;
  }
  export class LiteKernelClient {
    constructor(options: { kernelSpecs: IKernelSpecs; serverSettings?: ServerConnection.ISettings });
    getModel(id: string): Promise<any>;
    interrupt(id: string): Promise<void>;
  }
  export interface LiteSessionClient extends Session.ISessionAPIClient {}
  export class LiteSessionClient {
    constructor(options: { kernelClient: LiteKernelClient; serverSettings?: ServerConnection.ISettings });
    startNew(options: Session.ISessionOptions): Promise<Session.IModel>;
  }
  export interface BrowserStorageDrive extends Contents.IDrive {
    storage: Promise<{ keys(): Promise<string[]>; removeItem(key: string): Promise<void> }>;
  }
  export class Settings extends SettingManager {
    constructor(options: { storageName: string; localforage: unknown; serverSettings: ServerConnection.ISettings });
  }
  export const IKernelClient: Token<Kernel.IKernelAPIClient>;
  export const IKernelSpecs: Token<IKernelSpecs>;
}

declare module "@jupyterlite/localforage" {
  export const ILocalForage: import("@lumino/coreutils").Token<{ localforage: unknown }>;
}

declare module "*.css";
