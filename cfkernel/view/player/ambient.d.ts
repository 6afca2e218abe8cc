declare module "*.css" {
  const text: string;
  export default text;
}

/** What `embed.py` puts before the loader. */
declare const saved: { version: number; code: string; data: string; key: string | null };

/** Shared by every copy of the player on a page, since each output brings its own. */
declare var cfkernelViewers: Map<string, import("./viewer.js").Viewer> | undefined;
declare var cfkernelKeyGuard: ((event: KeyboardEvent) => void) | undefined;
declare var cfkernelBuilds: Map<number, Promise<typeof import("./index.js")>> | undefined;
declare var cfkernelModules: Map<string, Promise<any>> | undefined;
