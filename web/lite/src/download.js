/** A learner's work as one zip file, which `cfkernel grade` takes as it is. */

/** @import { BrowserStorageDrive } from "@jupyterlite/services" */

import { strToU8, zipSync } from "fflate";

import { bytesOf } from "./folder.js";
import { saveAll, savers } from "./saving.js";

/**
 * Every file that the learner has changed or made. Returns whether there was any.
 * @param {BrowserStorageDrive} drive
 */
export async function downloadWork(drive) {
  /** @type {Record<string, Uint8Array>} */
  const files = Object.create(null);
  // From the screen, since the browser's storage may be full or refused.
  for (const [{ path, model }, saver] of savers) if (saver.isUnsaved) files[path] = strToU8(model.toString());
  saveAll();
  const stored = await drive.storage.then((storage) => storage.keys()).catch(() => []);
  for (const path of stored)
    if ((await drive.get(path)).type !== "directory") files[path] ??= await bytesOf(drive, path);
  if (!Object.keys(files).length) return false;

  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([zipSync(files)], { type: "application/zip" }));
  link.download = "cfkernel-work.zip";
  link.click();
  return true;
}
