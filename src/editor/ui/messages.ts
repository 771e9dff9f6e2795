import * as vscode from "vscode";
import { t, type Controls, type WayOut } from "../../core/shared";
import { uniqueKey } from "../../core/system";
import { forgetClicks, noteNotification } from "./double-click";
import { inertMessage } from "./inert-text";

// Every message goes through here, so that no user's text becomes a link.

export async function showInfo(message: string, ...buttons: string[]): Promise<string | undefined> {
  return answerTo(vscode.window.showInformationMessage(inertMessage(message), ...buttons));
}

export async function showWarning(
  message: string,
  ...buttons: string[]
): Promise<string | undefined> {
  return answerTo(vscode.window.showWarningMessage(inertMessage(message), ...buttons));
}

export async function showError(
  message: string,
  ...buttons: string[]
): Promise<string | undefined> {
  return answerTo(vscode.window.showErrorMessage(inertMessage(message), ...buttons));
}

async function answerTo(notification: Thenable<string | undefined>): Promise<string | undefined> {
  noteNotification();
  const answer = await notification;
  if (answer !== undefined) forgetClicks();
  return answer;
}

/** A modal question. The first button is the default; Cancel gives undefined. */
export async function ask(
  question: string,
  detail: string,
  ...buttons: string[]
): Promise<string | undefined> {
  const options = { modal: true, detail: inertMessage(detail) };
  const answer = await vscode.window.showWarningMessage(
    inertMessage(question),
    options,
    ...buttons,
  );
  forgetClicks();
  return answer;
}

/** Work that ends sooner shows no notification at all. */
const QUIET_MS = 400;

/** Shows long work with a Cancel button, and with a link if a command shows its output. */
export function withProgress<T>(
  title: string,
  work: (controls: Controls) => Promise<T>,
  outputCommand?: string,
): Promise<T> {
  const link = outputCommand ? ` [${t("Show Output")}](command:${outputCommand})` : "";
  return showWork(title, work, true, link);
}

/** For work that cannot stop halfway, where Cancel would only hide it. */
export function withSpinner<T>(title: string, work: () => Promise<T>): Promise<T> {
  return showWork(title, work, false);
}

function showWork<T>(
  title: string,
  work: (controls: Controls) => Promise<T>,
  cancellable: boolean,
  link = "",
): Promise<T> {
  const stopper = new AbortController();
  let latest = "";
  let report = (message: string): void => {
    latest = message;
  };
  let offer: Offer | undefined;
  const onProgress = (message: string, wayOut?: WayOut): void => {
    offer?.command.dispose();
    offer = wayOut && offerAsLink(wayOut);
    report(message);
  };
  const result = work({ signal: stopper.signal, onProgress });
  const timer = setTimeout(() => {
    const location = vscode.ProgressLocation.Notification;
    void vscode.window.withProgress(
      { location, title: inertMessage(title), cancellable },
      (progress, token) => {
        token.onCancellationRequested(() => stopper.abort());
        report = (message) =>
          progress.report({ message: inertMessage(message) + (offer?.link ?? "") + link });
        report(latest);
        return result.catch(() => undefined);
      },
    );
  }, QUIET_MS);
  return result.finally(() => {
    clearTimeout(timer);
    offer?.command.dispose();
  });
}

interface Offer {
  link: string;
  command: vscode.Disposable;
}

/** A progress notification has no button but Cancel, and any other would outlive the work. */
function offerAsLink({ label, take }: WayOut): Offer {
  const id = `_worktreeTasks.wayOut.${uniqueKey()}`;
  return { link: ` [${label}](command:${id})`, command: vscode.commands.registerCommand(id, take) };
}
