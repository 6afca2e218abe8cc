import { build } from "esbuild";

/** An esbuild plugin. A style sheet becomes a string, since the player puts it in a shadow root. */
export const stylesAsText = {
  name: "styles-as-text",
  setup(bundler) {
    const { minify, target } = bundler.initialOptions;
    bundler.onLoad({ filter: /\.css$/ }, async ({ path }) => {
      const { outputFiles } = await build({ bundle: true, minify, target, entryPoints: [path], write: false });
      return { contents: outputFiles[0].text, loader: "text" };
    });
  },
};
