// Usage: node build.mjs [outdir]. Writes loader.js and content-hashed files into one flat folder.
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { build, transform } from "esbuild";

const outdir = resolve(process.argv[2] ?? join(import.meta.dirname, "dist"));

// Styles travel as text and become constructed sheets, which a strict CSP allows.
const cssAsText = {
  name: "css-as-text",
  setup(bundler) {
    bundler.onLoad({ filter: /\.css$/ }, async ({ path }) => {
      const { code } = await transform(await readFile(path), { loader: "css", minify: true });
      return { contents: code, loader: "text" };
    });
  },
};

const { outputFiles } = await build({
  absWorkingDir: import.meta.dirname,
  entryPoints: ["src/loader.ts"],
  chunkNames: "[name]-[hash]",
  outdir,
  bundle: true,
  splitting: true,
  minify: true,
  format: "esm",
  target: "es2022",
  charset: "utf8",
  plugins: [cssAsText],
  write: false,
});

await mkdir(outdir, { recursive: true });
await Promise.all(outputFiles.map((file) => writeFile(file.path, file.contents)));
const written = outputFiles.map((file) => basename(file.path));
for (const name of await readdir(outdir)) {
  if (/-[A-Z0-9]{8}\.js$/.test(name) && !written.includes(name)) await rm(join(outdir, name));
}
