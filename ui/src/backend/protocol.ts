// Generated from the protocol crate by `cargo xtask types`.

export type Activity = { "type": "idle" } | { "type": "working" } | { "type": "asking" } | { "type": "retrying", reason: string, attempt: number, delay_millis: number, } | { "type": "failed", error: BelayError, };

export type Answer = { "type": "once" } | { "type": "conversation" } | { "type": "always" } | { "type": "deny", reason: string, };

export type Api = "anthropic" | "responses" | "chat" | "ollama";

/**
 * The message names the cause and, where there is one, the cure.
 */
export type BelayError = { code: ErrorCode, message: string, };

export type CallState = { "type": "streaming" } | { "type": "queued" } | { "type": "asking", prompt: Prompt, } | { "type": "snapshotting", files: number, } | { "type": "running", progress: Progress, } | { "type": "done", outcome: Outcome, };

export type CallStatus = "succeeded" | "failed" | "refused" | "interrupted";

export type Card = { tool: string, intent: Intent, 
/**
 * Neighbouring calls of one message with the same number ran in parallel.
 */
batch: number | null, state: CallState, };

export type ChangeKind = "created" | "modified" | "deleted" | "mode";

/**
 * Whose changes to list or to diff.
 */
export type ChangeSource = { "type": "pending", call: EntryId, } | { "type": "rehearsal", call: EntryId, } | { "type": "call", call: EntryId, } | { "type": "conversation", conversation: number, };

/**
 * What one call changed on disk. Stored with its outcome.
 */
export type Changes = { 
/**
 * The first files; `ListChanges` has them all.
 */
files: Array<FileChange>, total: number, 
/**
 * Seen by the watcher, which cannot tell who wrote: "changed while this ran".
 */
observed: boolean, 
/**
 * What undo cannot take back, in plain words.
 */
uncovered: Array<string>, };

export type Check = { verdict: Verdict, reason: string, };

export type CommandPiece = { text: string, marked: boolean, };

export type Conversation = { id: number, project: string, title: string, 
/**
 * Milliseconds since 1970.
 */
updated: number, activity: Activity, mode: Mode, meter: Meter, };

/**
 * The body of an expanded card. It is small; the side panel pages the rest.
 */
export type Detail = { "type": "none" } | { "type": "text", text: string, } | { "type": "code", path: string, first_line: number, text: string, } | { "type": "image", path: string, width: number, height: number, } | { "type": "matches", matches: Array<Match>, more: number, } | { "type": "log", lines: Array<LogLine>, };

export type DiffPage = { rows: Array<DiffRow>, total_rows: number, 
/**
 * Why there are no rows, or what they cannot show: "Binary file", "Mode 644 to 755".
 */
note: string | null, };

export type DiffRow = { kind: RowKind, 
/**
 * Counts from 0 within the file's diff.
 */
hunk: number, old_line: number | null, new_line: number | null, spans: Array<Span>, };

export type Entry = { id: EntryId, body: EntryBody, };

export type EntryBody = { "type": "user", text: string, branches: Array<EntryId>, } | { "type": "text", text: string, } | { "type": "thinking", text: string, } | { "type": "call", card: Card, } | { "type": "notice", text: string, } | { "type": "undone", report: UndoReport, };

/**
 * One block of one message. It names a transcript entry, and so a call. Written `3.12.0`.
 */
export type EntryId = string;

export type ErrorCode = "invalid" | "not_found" | "busy" | "setup" | "provider" | "storage";

export type FileChange = { 
/**
 * Relative to the project, where it lies inside.
 */
path: string, kind: ChangeKind, 
/**
 * Absent for binary files, links and changes too many to count at once.
 */
lines: LineCounts | null, };

/**
 * Words for the heading of a group: "Searched" 2 "patterns".
 */
export type GroupLabel = { verb: string, one: string, many: string, };

export type Header = { name: string, value: string, };

/**
 * What a call is about. It can be drawn from input that is still streaming.
 */
export type Intent = { 
/**
 * The path, pattern or command.
 */
target: string, 
/**
 * The model's own words on why, or a second fact such as the folder searched.
 */
note: string | null, group: GroupLabel | null, };

/**
 * A command that goes on in the background.
 */
export type Job = { 
/**
 * `job-2`
 */
id: string, command: string, running: boolean, 
/**
 * "running", "exit 0", "stopped"
 */
status: string, tail: Array<string>, };

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

/**
 * Where a provider's key comes from. The key itself never reaches the window.
 */
export type KeyStatus = { "type": "not_needed" } | { "type": "missing", variable: string | null, } | { "type": "variable", variable: string, } | { "type": "keychain" };

export type LineCounts = { added: number, removed: number, };

export type LogLine = { "type": "line", number: number, text: string, notable: boolean, } | { "type": "gap", count: number, similar: boolean, };

/**
 * A file that a search found, or a line in it.
 */
export type Match = { path: string, line: number | null, text: string | null, };

/**
 * Tokens, as the provider counted them.
 */
export type Meter = { 
/**
 * The size of the last request and its reply.
 */
context_used: number, context_limit: number, 
/**
 * Sums over the conversation. `cached` is a part of `input`.
 */
input: number, cached: number, output: number, 
/**
 * Absent when the model's prices are not known.
 */
dollars: number | null, };

export type Mode = "plan" | "ask" | "edits" | "auto" | "bypass";

export type ModelChoice = { provider: string, model: string, };

/**
 * A result exactly as the model got it, with the input that it sent.
 */
export type ModelView = { input: string, text: string, 
/**
 * `data:` URLs.
 */
images: Array<string>, };

export type NumberedEvent = { 
/**
 * Counts from 1 in each process.
 */
number: number, } & ({ "type": "entry", entry: Entry, } | { "type": "append", entry: EntryId, text: string, } | { "type": "retract", entries: Array<EntryId>, } | { "type": "terminal_data", call: EntryId, data: string, } | { "type": "conversation", conversation: Conversation, } | { "type": "branched", conversation: number, } | { "type": "jobs", conversation: number, jobs: Array<Job>, } | { "type": "project", project: Project, } | { "type": "missed" } | { "type": "quit_asked", running: Array<string>, });

export type OpenedProject = { project: Project, 
/**
 * Newest first.
 */
conversations: Array<Conversation>, };

/**
 * The facts of a finished call. They are stored: new fields need a default, and none may go.
 */
export type Outcome = { status: CallStatus, 
/**
 * A few words: "4 matches in 2 files", "exit 101".
 */
summary: string, detail: Detail, millis: number, 
/**
 * An estimate of what the result cost the model.
 */
tokens: number, 
/**
 * Present when the model got less than the whole output.
 */
saved: SavedOutput | null, changes: Changes | null, };

export type OutputLine = { 
/**
 * Counts from 1.
 */
number: number, text: string, 
/**
 * The line is longer than `text`.
 */
cut: boolean, };

export type OutputMatches = { 
/**
 * Numbers of the first lines that match.
 */
lines: Array<number>, total: number, };

export type OutputPage = { lines: Array<OutputLine>, total_lines: number, bytes: number, };

/**
 * What the window needs to draw its first screen.
 */
export type Overview = { 
/**
 * The folder named on the command line, or else the one that was open last.
 */
folder: string | null, recent: Array<RecentFolder>, 
/**
 * Absent until a model is set up.
 */
model: ModelChoice | null, problems: Array<Problem>, 
/**
 * The number of the newest event.
 */
as_of: number, };

export type PastDecision = { call: EntryId, 
/**
 * Milliseconds since 1970.
 */
at: number, tool: string, target: string, allowed: boolean, asked: boolean, reason: string, };

export type PermissionsPage = { rules: Array<RuleView>, problems: Array<Problem>, grants: SandboxGrants, 
/**
 * Newest first.
 */
decisions: Array<PastDecision>, };

export type PlannedFile = { path: string, action: UndoAction, 
/**
 * Why the change may be someone else's.
 */
doubt: string | null, 
/**
 * Stands for the file as it was when planned. A file that has changed since is left alone.
 */
stamp: string, };

export type Preview = { "type": "command", pieces: Array<CommandPiece>, folder: string, } | { "type": "change", file: FileChange, } | { "type": "text", text: string, };

/**
 * Something in a file that the person wrote, which Belay cannot use.
 */
export type Problem = { file: string, line: number | null, message: string, };

export type Progress = { 
/**
 * The newest few lines of output.
 */
tail: Array<string>, 
/**
 * The call has a terminal: it sends `TerminalData` and takes `TypeInTerminal`.
 */
terminal: boolean, waiting: Waiting | null, };

export type Project = { 
/**
 * The folder's real path. Requests name the project by it.
 */
path: string, name: string, branch: string | null, trusted: boolean, 
/**
 * The mode of a new conversation.
 */
mode: Mode, 
/**
 * A scratch copy of the sample project, driven by a scripted model.
 */
tour: boolean, 
/**
 * Why `auto` cannot use a sandbox here, and so asks as `edits` does.
 */
no_sandbox: string | null, tracking: Tracking, problems: Array<Problem>, };

export type Prompt = { 
/**
 * "Run this command?"
 */
question: string, preview: Preview, 
/**
 * Why the person is asked.
 */
reason: string, 
/**
 * What would be lost: "Deletes build/ and all that it holds."
 */
warnings: Array<string>, 
/**
 * Narrow rules that together clear this call. Empty when it cannot be remembered.
 */
rules: Array<string>, 
/**
 * "Preview changes" is on offer.
 */
can_rehearse: boolean, };

/**
 * A provider as the set-up form shows it: a preset, with the person's settings over it.
 */
export type ProviderForm = { name: string, label: string, api: Api, base_url: string, headers: Array<Header>, 
/**
 * A command that prints the token, in place of a key.
 */
token_command: string | null, proxy: string | null, key: KeyStatus, 
/**
 * Models to suggest, best first. Any other id may be typed.
 */
models: Array<string>, };

/**
 * A filled-in set-up form.
 */
export type ProviderSetup = { form: ProviderForm, 
/**
 * A newly typed key.
 */
key: string | null, model: string, context_tokens: number | null, output_tokens: number | null, };

export type RecentFolder = { path: string, name: string, };

/**
 * What a command did when run over a throwaway copy of the project.
 */
export type Rehearsal = { 
/**
 * "exit 0"
 */
summary: string, lines: Array<LogLine>, files: Array<FileChange>, 
/**
 * Why the rehearsal itself may be the cause of a failure.
 */
caveat: string | null, };

export type Reply = { "type": "overview", "value": Overview } | { "type": "open_project", "value": OpenedProject } | { "type": "open_tour", "value": Tour } | { "type": "trust_project", "value": null } | { "type": "track_anyway", "value": null } | { "type": "list_tools", "value": Array<ToolListing> } | { "type": "list_providers", "value": Array<ProviderForm> } | { "type": "list_models", "value": Array<string> } | { "type": "set_up_provider", "value": SetupReport } | { "type": "new_conversation", "value": Conversation } | { "type": "read_transcript", "value": TranscriptPage } | { "type": "delete_conversation", "value": null } | { "type": "set_mode", "value": null } | { "type": "send", "value": null } | { "type": "retry", "value": null } | { "type": "stop", "value": null } | { "type": "switch_branch", "value": null } | { "type": "answer", "value": null } | { "type": "rehearse", "value": Rehearsal } | { "type": "run_without_undo", "value": null } | { "type": "type_in_terminal", "value": null } | { "type": "move_to_background", "value": null } | { "type": "stop_job", "value": null } | { "type": "read_output", "value": OutputPage } | { "type": "search_output", "value": OutputMatches } | { "type": "read_model_view", "value": ModelView } | { "type": "highlight", "value": Array<Array<Span>> } | { "type": "storage_use", "value": StorageUse } | { "type": "clear_outputs", "value": StorageUse } | { "type": "list_changes", "value": Array<FileChange> } | { "type": "read_diff", "value": DiffPage } | { "type": "plan_undo", "value": UndoPlan } | { "type": "undo", "value": UndoReport } | { "type": "read_permissions", "value": PermissionsPage } | { "type": "add_rule", "value": null } | { "type": "remove_rule", "value": null } | { "type": "set_grants", "value": null } | { "type": "check", "value": Check };

export type Request = { "type": "overview", } | { "type": "open_project", folder: string, } | { "type": "open_tour", } | { "type": "trust_project", project: string, trusted: boolean, } | { "type": "track_anyway", project: string, } | { "type": "list_tools", project: string, } | { "type": "list_providers", } | { "type": "list_models", setup: ProviderSetup, } | { "type": "set_up_provider", setup: ProviderSetup, } | { "type": "new_conversation", project: string, mode: Mode, } | { "type": "read_transcript", conversation: number, before: EntryId | null, } | { "type": "delete_conversation", conversation: number, } | { "type": "set_mode", conversation: number, mode: Mode, } | { "type": "send", conversation: number, text: string, replacing: EntryId | null, } | { "type": "retry", conversation: number, } | { "type": "stop", conversation: number, } | { "type": "switch_branch", entry: EntryId, } | { "type": "answer", calls: Array<EntryId>, answer: Answer, } | { "type": "rehearse", call: EntryId, } | { "type": "run_without_undo", call: EntryId, } | { "type": "type_in_terminal", call: EntryId, data: string, } | { "type": "move_to_background", call: EntryId, } | { "type": "stop_job", conversation: number, job: string, } | { "type": "read_output", call: EntryId, first_line: number, count: number, } | { "type": "search_output", call: EntryId, text: string, } | { "type": "read_model_view", call: EntryId, } | { "type": "highlight", language: string, code: string, } | { "type": "storage_use", } | { "type": "clear_outputs", } | { "type": "list_changes", source: ChangeSource, } | { "type": "read_diff", source: ChangeSource, path: string, first_row: number, count: number, } | { "type": "plan_undo", scope: UndoScope, } | { "type": "undo", scope: UndoScope, files: Array<PlannedFile>, } | { "type": "read_permissions", project: string, } | { "type": "add_rule", project: string, file: RuleFile, verdict: Verdict, rule: string, } | { "type": "remove_rule", project: string, file: RuleFile, verdict: Verdict, rule: string, } | { "type": "set_grants", project: string, grants: SandboxGrants, } | { "type": "check", project: string, mode: Mode, tool: string, input: string, };

export type RowKind = "context" | "added" | "removed";

export type RuleFile = "user" | "project" | "local";

export type RuleView = { rule: string, verdict: Verdict, source: string, 
/**
 * Absent for other programs' files, which Belay never writes.
 */
editable: RuleFile | null, 
/**
 * False while the rule waits for the folder to be trusted.
 */
in_force: boolean, };

/**
 * What the sandbox lets through in one project, beyond its defaults.
 */
export type SandboxGrants = { 
/**
 * Loopback ports.
 */
ports: Array<number>, 
/**
 * Secret files that commands may read.
 */
envFiles: Array<string>, 
/**
 * Folders that commands may write to.
 */
writable: Array<string>, };

/**
 * An output that was too long for the model and went to disk. Stored with the call's outcome.
 */
export type SavedOutput = { 
/**
 * Absent when the file could not be written.
 */
path: string | null, bytes: number, lines: number, 
/**
 * The model got the lines that matter, not a first page.
 */
digest: boolean, 
/**
 * The output passed the cap on saved outputs, so its middle is gone.
 */
capped: boolean, };

export type SetupReport = { model: ModelChoice, 
/**
 * Such as that there is no keychain, so the key lasts only until the app quits.
 */
warning: string | null, };

export type SkippedFile = { path: string, reason: string, };

export type Span = { text: string, token: Token | null, 
/**
 * Part of the words that differ between the old line and the new.
 */
changed: boolean, };

export type StorageUse = { output_bytes: number, version_bytes: number, };

/**
 * A class of syntax. The window's theme picks the colour.
 */
export type Token = "keyword" | "string" | "comment" | "constant" | "function" | "type";

/**
 * A tool in the pool, offered or not.
 */
export type ToolListing = { name: string, description: string, schema: JsonValue, tokens: number, 
/**
 * Why the model does not get it.
 */
left_out: string | null, };

export type Tour = { opened: OpenedProject, 
/**
 * The message that the script answers.
 */
prompt: string, };

/**
 * How far undo covers what commands do in a project.
 */
export type Tracking = { "type": "snapshotting", files: number, } | { "type": "ready" } | { "type": "too_large", reason: string, } | { "type": "failed", reason: string, };

/**
 * Part of a transcript, oldest entry first.
 */
export type TranscriptPage = { conversation: Conversation, entries: Array<Entry>, 
/**
 * There are earlier entries.
 */
more: boolean, jobs: Array<Job>, 
/**
 * Events up to this number are already in the page.
 */
as_of: number, };

export type UndoAction = { "type": "restore" } | { "type": "delete" } | { "type": "merge" } | { "type": "conflict", explanation: string, merged: string | null, } | { "type": "skip", reason: string, };

/**
 * What an undo would do, for the person to look at first.
 */
export type UndoPlan = { files: Array<PlannedFile>, 
/**
 * What to know before going on, such as that git's HEAD has moved.
 */
warnings: Array<string>, };

export type UndoReport = { 
/**
 * Names this undo, so that it can be undone. Absent when nothing was written.
 */
id: number | null, undone: Array<string>, skipped: Array<SkippedFile>, };

export type UndoScope = { "type": "hunk", call: EntryId, path: string, hunk: number, } | { "type": "file", call: EntryId, path: string, } | { "type": "call", call: EntryId, } | { "type": "turn", entry: EntryId, } | { "type": "since", entry: EntryId, } | { "type": "undo", conversation: number, id: number, };

/**
 * Ordered: the strictest verdict over a call's effects wins.
 */
export type Verdict = "allow" | "ask" | "deny";

export type Waiting = { "type": "input", prompt: string, hidden: boolean, } | { "type": "idle" };

/**
 * What only a window can do. These share the window's one command with `Request`.
 */
export type WindowRequest = { "type": "pick_folder" } | { "type": "open_link", url: string, } | { "type": "save_output", call: EntryId, } | { "type": "quit" };
