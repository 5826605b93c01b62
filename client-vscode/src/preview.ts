// Showing edits side by side before they are made.
import * as vscode from "vscode";
import { tabs } from "./edits";
import type { ChangedFile } from "./protocol";

export class Previews implements vscode.TextDocumentContentProvider {
  static readonly scheme = "specgap-preview";
  private readonly texts = new Map<string, string>();
  private edition = 0;

  provideTextDocumentContent(uri: vscode.Uri): string | undefined {
    return this.texts.get(uri.toString());
  }

  async confirm(files: ChangedFile[]): Promise<boolean> {
    const edition = ++this.edition;
    this.texts.clear();
    const resources = files.map((file) => {
      const uri = vscode.Uri.parse(file.uri);
      const sides = (["old", "new"] as const).map((side) => {
        const shown = uri.with({ scheme: Previews.scheme, query: `${side}${edition}` });
        this.texts.set(shown.toString(), file[side]);
        return shown;
      });
      return [uri, ...sides];
    });
    const title = "specgap: Fix Workspace";
    await vscode.commands.executeCommand("vscode.changes", title, resources);
    const count = files.length === 1 ? "1 addendum" : `${files.length} addenda`;
    const choice = await vscode.window.showInformationMessage(`Write these changes to ${count}?`, "Apply", "Cancel");
    if (edition !== this.edition) {
      return false;
    }
    await vscode.window.tabGroups.close(tabs().filter((tab) => tab.label.startsWith(title)));
    return choice === "Apply";
  }
}
