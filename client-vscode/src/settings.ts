import { homedir } from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";

/**
 * A setting that names a file or folder, with `~` and a relative start resolved.
 *
 * Until a workspace is trusted, VS Code leaves out its values for the settings that choose a program. A user's own
 * relative path would still point into it, so that counts as unset.
 */
export function pathSetting(name: "path" | "python" | "repos"): string | undefined {
  const value = vscode.workspace.getConfiguration("specgap").get<string>(name)?.trim();
  if (!value) {
    return undefined;
  }
  const expanded = value.replace(/^~(?=$|[/\\])/, homedir()).replace(/^\$\{workspaceFolder\}/, ".");
  const isProgram = name !== "repos";
  if (path.isAbsolute(expanded) || (isProgram && !/[/\\]/.test(expanded))) {
    return expanded;
  }
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
  return folder && (vscode.workspace.isTrusted || !isProgram) ? path.resolve(folder, expanded) : undefined;
}
