/* global __dirname */
const path = require("node:path");

const modules = [path.join(__dirname, "../../highlighter/node_modules")];

module.exports = {
  ...require("../../highlighter/rspack.config.cjs"),
  resolve: { modules },
  resolveLoader: { modules },
};
