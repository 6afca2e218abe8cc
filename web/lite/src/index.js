import "./style.css";

import bar from "./bar.js";
import executor from "./executor.js";
import kernels from "./kernels.js";
import revisions from "./revisions.js";
import saving from "./saving.js";
import settings from "./settings.js";

export default [...kernels, executor, settings, saving, revisions, bar];
