import "./style.css";

import bar from "./bar.js";
import kernels from "./kernels.js";
import revisions from "./revisions.js";
import saving from "./saving.js";

export default [...kernels, saving, revisions, bar];
