// Finding the server: the setting, then PATH, then a private copy of the bundled wheel.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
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
const PROBE_LIMIT_MS = 30 * 1000;
const INSTALL_LIMIT_MS = 10 * 60 * 1000;
const COPY = "privateCopy";

/** The private environment, and the hash of the wheel that it was made from. */
interface Copy {
  folder: string;
  digest: string;
}

/** Says what went wrong and what to do next. `setting` is the one that would help. */
export class StartError extends Error {
  constructor(
    message: string,
    readonly setting = "specgap.path",
  ) {
    super(message);
  }
}

export class Executables {
  private installing: Promise<string> | undefined;

  /** `onWaiting` is told while the offer to install is open, since it can go unanswered for long. */
  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
    private readonly onWaiting: (isWaiting: boolean) => void,
  ) {}

  /** Undefined if there is none and the user declines to install it. */
  async find(): Promise<string | undefined> {
    const configured = pathSetting("path");
    const found = await locate(configured ?? "specgap");
    if (configured && !found) {
      throw new StartError(`specgap.path names ${configured}, which is not a program. Correct or clear the setting.`);
    }
    if (found && !(await this.works(found))) {
      throw new StartError(`${found} does not run as specgap. Reinstall it, or set specgap.path to one that does.`);
    }
    return found ?? this.installing ?? this.privateCopy();
  }

  private async privateCopy(): Promise<string | undefined> {
    const bundled = this.context.asAbsolutePath("bundled");
    const wheel = path.join(bundled, (await fs.readdir(bundled)).find((name) => name.endsWith(".whl")) ?? "");
    const digest = createHash("sha256")
      .update(await fs.readFile(wheel))
      .digest("hex");
    const old = this.context.globalState.get<Copy>(COPY);
    if (old?.digest === digest && (await this.works(executableIn(old.folder)))) {
      return executableIn(old.folder);
    }
    const question = old
      ? "specgap's private copy of its server needs installing again."
      : "specgap needs its server. Install the bundled copy in a private Python environment?";
    this.onWaiting(true);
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
    this.onWaiting(false);
    const progress = { location: vscode.ProgressLocation.Notification, title: "Installing specgap" };
    this.installing ??= Promise.resolve(
      vscode.window.withProgress(progress, () => this.replace(old, wheel, digest)),
    ).finally(() => (this.installing = undefined));
    return this.installing;
  }

  /** Each install has a folder of its own, so that two windows cannot spoil each other's. */
  private async replace(old: Copy | undefined, wheel: string, digest: string): Promise<string> {
    const storage = this.context.globalStorageUri.fsPath;
    await fs.mkdir(storage, { recursive: true });
    const folder = await fs.mkdtemp(path.join(storage, "server-"));
    const remove = (unused: string) => fs.rm(unused, { recursive: true }).catch(() => undefined);
    await this.install(wheel, folder).catch(async (error: unknown) => {
      await remove(folder);
      throw error;
    });
    await this.context.globalState.update(COPY, { folder, digest } satisfies Copy);
    if (old) {
      await remove(old.folder);
    }
    return executableIn(folder);
  }

  private async install(wheel: string, folder: string): Promise<void> {
    const python = await this.findPython();
    if ((await this.run(python, ["-I", "-m", "venv", folder], INSTALL_LIMIT_MS)) === undefined) {
      const advice = "Install its venv module (python3-venv on Debian), or set specgap.python to another.";
      throw new StartError(`${python} could not make an environment. ${advice}`, "specgap.python");
    }
    const constraints = path.join(path.dirname(wheel), "constraints.txt");
    const pip = ["-I", "-m", "pip", "install", "--no-input", "--constraint", constraints, wheel];
    if ((await this.run(path.join(folder, BIN, "python"), pip, INSTALL_LIMIT_MS)) === undefined) {
      throw new StartError("pip could not install specgap's dependencies. Check your connection and try again.");
    }
  }

  private async findPython(): Promise<string> {
    const configured = pathSetting("python");
    for (const name of configured ? [configured] : PYTHONS) {
      const python = await locate(name);
      if (python && (await this.run(python, ["-I", "-c", IS_RECENT])) !== undefined) {
        return python;
      }
    }
    const where = configured ? `${configured} is not one` : "none is on PATH";
    const message = `specgap needs Python 3.11 or later, and ${where}. Install one, or set specgap.python.`;
    throw new StartError(message, "specgap.python");
  }

  private async works(executable: string): Promise<boolean> {
    return (await this.run(executable, ["--version"]))?.startsWith("specgap ") ?? false;
  }

  /** Its output, or undefined if it failed, with the cause in the log. */
  private async run(program: string, args: string[], timeout = PROBE_LIMIT_MS): Promise<string | undefined> {
    this.log.info([program, ...args].join(" "));
    try {
      return (await promisify(execFile)(program, args, { cwd: homedir(), timeout })).stdout;
    } catch (error) {
      this.log.error(`${String(error)}\n${(error as { stdout?: string }).stdout ?? ""}`);
      return undefined;
    }
  }
}

function executableIn(environment: string): string {
  return path.join(environment, BIN, process.platform === "win32" ? "specgap.exe" : "specgap");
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
