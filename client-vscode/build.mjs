// Bundles the extension, and the server's wheel with the versions that it was tested on.
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, rmSync } from "node:fs";
import { build } from "esbuild";

await build({
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.js",
  bundle: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
});

rmSync("bundled", { recursive: true, force: true });
const python = process.env.PYTHON ?? (process.platform === "win32" ? "python" : "python3");
execFileSync(python, ["-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", "bundled", ".."], {
  stdio: "inherit",
});
copyFileSync("../requirements.lock", "bundled/constraints.txt");
copyFileSync("../LICENSE", "LICENSE");
mkdirSync("../dist", { recursive: true });
