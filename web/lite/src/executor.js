/** A cell that is run while its notebook still opens waits for the kernel. JupyterLab would ask which kernel to use. */

import { INotebookCellExecutor, runCell } from "@jupyterlab/notebook";

/** A notebook whose kernel is unknown here never becomes ready. */
const PATIENCE_MS = 20_000;

export default {
  id: "cfkernel-course:executor",
  description: "Runs cells once their kernel has started.",
  autoStart: true,
  provides: INotebookCellExecutor,

  activate: () => ({
    /** @param {INotebookCellExecutor.IRunCellOptions} options */
    async runCell(options) {
      const session = options.sessionContext;
      if (options.cell.model.type === "code" && session && !session.isReady)
        await Promise.race([session.ready, new Promise((resolve) => setTimeout(resolve, PATIENCE_MS))]);
      return runCell(options);
    },
  }),
};
