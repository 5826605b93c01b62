// Starting the language server, and keeping it running.
import { homedir } from "node:os";
import * as vscode from "vscode";
import { CloseAction, ErrorAction, LanguageClient, RevealOutputChannelOn, State } from "vscode-languageclient/node";
import { runServerCommand } from "./edits";
import { findExecutable, StartError } from "./executable";
import { didChange } from "./protocol";
import { pathSetting } from "./settings";

const MAX_CRASHES = 5;
const CRASH_WINDOW_MS = 3 * 60 * 1000;

export class Server {
  /** "idle" is before anything has asked for the server. */
  state: "idle" | "starting" | "running" | "stopped" = "idle";
  private client: LanguageClient | undefined;
  private starting = Promise.resolve();
  private launches = Promise.resolve();
  private readonly changed = new vscode.EventEmitter<void>();
  /** Fires when the state or any task's report changes. */
  readonly onDidChange = this.changed.event;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  get running(): LanguageClient | undefined {
    return this.state === "running" ? this.client : undefined;
  }

  /** The client, started if need be. Undefined if that failed, which the user has been told. */
  async ready(): Promise<LanguageClient | undefined> {
    await (this.state === "idle" || this.state === "stopped" ? this.restart() : this.starting);
    return this.running;
  }

  async restart(): Promise<void> {
    this.enter("starting");
    // An unanswered offer to install must not hold up a later restart, so only the launches wait their turn.
    const starting: Promise<void> = findExecutable(this.context, this.log, (isWaiting) =>
      this.enter(isWaiting ? "stopped" : "starting"),
    )
      .catch((error: unknown) => void this.complain(error))
      .then((command) => {
        if (command || starting === this.starting) {
          this.launches = this.launches.then(() => this.launch(command));
        }
        return this.launches;
      });
    this.starting = starting;
    await this.starting;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error: unknown) => this.log.warn(String(error)));
  }

  private async launch(command: string | undefined): Promise<void> {
    await this.stop();
    if (!command) {
      return this.enter("stopped");
    }
    const client = (this.client = this.makeClient(command));
    client.onNotification(didChange, () => this.changed.fire());
    client.onDidChangeState(({ newState }) => {
      if (client === this.client) {
        this.enter(newState === State.Running ? "running" : newState === State.Starting ? "starting" : "stopped");
      }
    });
    await client.start().catch((error: unknown) => {
      this.enter("stopped");
      void this.complain(new StartError(`specgap did not start: ${String(error)}. Its log may say why.`));
    });
  }

  private makeClient(command: string): LanguageClient {
    let crashes: number[] = [];
    return new LanguageClient(
      "specgap",
      "specgap",
      { command, args: ["server"], options: { cwd: homedir() } },
      {
        // Which files belong to a task is the server's to say.
        documentSelector: [{ scheme: "file" }],
        outputChannel: this.log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        initializationOptions: {
          extended: true,
          repos: pathSetting("repos") ?? null,
          minConfidence: vscode.workspace.getConfiguration("specgap").get<string>("minConfidence"),
        },
        middleware: { executeCommand: runServerCommand },
        errorHandler: {
          error: () => ({ action: ErrorAction.Continue }),
          closed: () => {
            crashes = [...crashes.filter((time) => time > Date.now() - CRASH_WINDOW_MS), Date.now()];
            if (crashes.length < MAX_CRASHES) {
              return { action: CloseAction.Restart, handled: true };
            }
            void this.complain(new StartError("specgap's server keeps crashing. Its log may say why."));
            return { action: CloseAction.DoNotRestart, handled: true };
          },
        },
      },
    );
  }

  private enter(state: Server["state"]): void {
    this.state = state;
    this.changed.fire();
  }

  private async complain(error: unknown): Promise<void> {
    const { message, setting } = error instanceof StartError ? error : new StartError(String(error));
    this.log.error(message);
    const choice = await vscode.window.showErrorMessage(message, "Open Setting", "Show Log", "Try Again");
    if (choice === "Open Setting") {
      await vscode.commands.executeCommand("workbench.action.openSettings", setting);
    } else if (choice === "Show Log") {
      this.log.show();
    } else if (choice === "Try Again") {
      await this.restart();
    }
  }
}
