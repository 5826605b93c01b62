// Finding the server: the setting, then PATH, then a private copy of the bundled wheel.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import * as fs from "node:fs/promises";
import { homedir } from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import which from "which";
import { pathSetting } from "./settings";

const PYTHONS = ["python3", "python", "python3.14", "python3.13", "python3.12", "python3.11", "py"];
const IS_RECENT = "import sys; sys.exit(sys.version_info < (3, 11))";
const BIN = process.platform === "win32" ? "Scripts" : "bin";

/** Says what went wrong and what to do next. `setting` is the one that would help. */
export class StartError extends Error {
  constructor(
    message: string,
    readonly setting = "specgap.path",
  ) {
    super(message);
  }
}

/** Undefined if there is none and the user declines to install it. The offer can go unanswered for long. */
export async function findExecutable(
  context: vscode.ExtensionContext,
  log: vscode.LogOutputChannel,
  onWaiting: (isWaiting: boolean) => void,
): Promise<string | undefined> {
  const configured = pathSetting("path");
  const found = await locate(configured ?? "specgap");
  if (configured && !found) {
    throw new StartError(`specgap.path names ${configured}, which is not a program. Correct or clear the setting.`);
  }
  const executable = found ?? (await privateCopy(context, log, onWaiting));
  if (executable && !(await run(executable, ["--version"], log).catch(() => "")).startsWith("specgap ")) {
    throw new StartError(`${executable} does not run as specgap. Reinstall it, or set specgap.path to one that does.`);
  }
  return executable;
}

/** A relative entry in PATH, and Windows' search of the current folder, could reach into the workspace. */
async function locate(command: string): Promise<string | undefined> {
  const folders = (process.env.PATH ?? "").split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  for (const candidate of path.isAbsolute(command) ? [command] : folders.map((folder) => path.join(folder, command))) {
    const found = await which(candidate, { nothrow: true });
    if (found) {
      return found;
    }
  }
  return undefined;
}

async function privateCopy(context: vscode.ExtensionContext, log: vscode.LogOutputChannel, onWaiting: (isWaiting: boolean) => void) {
  const bundled = context.asAbsolutePath("bundled");
  const wheel = path.join(bundled, (await fs.readdir(bundled)).find((name) => name.endsWith(".whl")) ?? "");
  const digest = createHash("sha256")
    .update(await fs.readFile(wheel))
    .digest("hex");
  const folder = path.join(context.globalStorageUri.fsPath, "server");
  const stamp = path.join(folder, `installed-${digest.slice(0, 16)}`);
  const installed = () => locate(path.join(folder, BIN, "specgap"));

  // An environment dies with the Python that made it, which leaves its link dangling.
  if (existsSync(stamp) && (await locate(path.join(folder, BIN, "python")))) {
    return installed();
  }
  const question = existsSync(folder)
    ? "specgap's private copy of its server needs installing again."
    : "specgap needs its server. Install the bundled copy in a private Python environment?";
  onWaiting(true);
  const choice = await vscode.window.showInformationMessage(
    `${question} This downloads its dependencies.`,
    "Install",
    "Use My Own",
  );
  if (choice === "Use My Own") {
    await vscode.commands.executeCommand("workbench.action.openSettings", "specgap.path");
  }
  if (choice !== "Install") {
    return undefined;
  }
  onWaiting(false);
  const progress = { location: vscode.ProgressLocation.Notification, title: "Installing specgap" };
  await vscode.window.withProgress(progress, () => install(wheel, folder, log));
  await fs.writeFile(stamp, "");
  return installed();
}

async function install(wheel: string, folder: string, log: vscode.LogOutputChannel): Promise<void> {
  const python = await findPython(log);
  await run(python, ["-I", "-m", "venv", "--clear", folder], log).catch(() => {
    const advice = "Install its venv module (python3-venv on Debian), or set specgap.python to another.";
    throw new StartError(`${python} could not make an environment. ${advice}`, "specgap.python");
  });
  const constraints = path.join(path.dirname(wheel), "constraints.txt");
  const pip = ["-I", "-m", "pip", "install", "--no-input", "--constraint", constraints, wheel];
  await run(path.join(folder, BIN, "python"), pip, log).catch(() => {
    throw new StartError("pip could not install specgap's dependencies. Check your connection and try again.");
  });
}

async function findPython(log: vscode.LogOutputChannel): Promise<string> {
  const configured = pathSetting("python");
  for (const name of configured ? [configured] : PYTHONS) {
    const python = await locate(name);
    if (python && (await run(python, ["-I", "-c", IS_RECENT], log).catch(() => undefined)) !== undefined) {
      return python;
    }
  }
  const where = configured ? `${configured} is not one` : "none is on PATH";
  throw new StartError(
    `specgap needs Python 3.11 or later, and ${where}. Install one, or set specgap.python.`,
    "specgap.python",
  );
}

async function run(program: string, args: string[], log: vscode.LogOutputChannel): Promise<string> {
  log.info([program, ...args].join(" "));
  try {
    return (await promisify(execFile)(program, args, { cwd: homedir() })).stdout;
  } catch (error) {
    log.error(`${String(error)}\n${(error as { stdout?: string }).stdout ?? ""}`);
    throw error;
  }
}
