// Every word that the window itself shows, and how figures are written.

import type { GroupLabel, Meter, SavedOutput, ServerStatus, ServerView } from './backend';

const locale = 'en';
const number = (value: number) => value.toLocaleString(locale);
const count = (value: number, one: string, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;
const tenths = (value: number) => String(Math.round(value * 10) / 10);

function compact(value: number): string {
  if (value < 1000) return String(value);
  return value < 999_950 ? `${tenths(value / 1e3)}k` : `${tenths(value / 1e6)}M`;
}

function bytes(value: number): string {
  if (value < 1000) return count(value, 'byte');
  if (value < 999_950) return `${tenths(value / 1e3)} KB`;
  return value < 999_950_000 ? `${tenths(value / 1e6)} MB` : `${tenths(value / 1e9)} GB`;
}

function duration(millis: number): string {
  if (millis < 1000) return `${millis || '<1'} ms`;
  const seconds = Math.round(millis / 1000);
  return seconds < 60 ? `${tenths(millis / 1000)} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

const tokens = (value: number) => `${compact(value)} ${value === 1 ? 'token' : 'tokens'}`;

const cached = (meter: Meter) => (meter.input > 0 ? [`${Math.round((100 * meter.cached) / meter.input)}% cached`] : []);
const price = ({ dollars }: Meter) =>
  dollars === null ? [] : [dollars > 0 && dollars < 0.005 ? '<$0.01' : `$${dollars.toFixed(2)}`];
const usage = (meter: Meter) =>
  [`${tokens(meter.input)} in`, ...cached(meter), `${compact(meter.output)} out`, ...price(meter)].join(' · ');
const used = (meter: Meter) => `${compact(meter.context_used)} of ${compact(meter.context_limit)} tokens`;

export const t = {
  name: 'Belay',
  bytes,
  tokens,
  cancel: 'Cancel',
  close: 'Close',
  continue: 'Continue',
  dismiss: 'Dismiss',
  loading: 'Loading…',
  tryAgain: 'Try again',
  andMore: (more: number) => `and ${number(more)} more`,
  showMore: (left: number) => `Show more (${number(left)} left)`,
  time: (at: number) => new Date(at).toLocaleTimeString(locale, { hourCycle: 'h23' }),
  moment: (at: number) => new Date(at).toLocaleString(locale, { dateStyle: 'medium', timeStyle: 'short' }),

  welcome: {
    pitch: 'A coding agent that shows every step, asks before it matters and can undo what it changed.',
    setUp: 'Set up a model',
    setUpHint: 'Use your own key, a company gateway or a model on this computer.',
    tour: 'Take the tour',
    tourHint: 'A scripted model on a scratch copy of a sample project. No key needed.',
    open: 'Open a folder…',
    openHint: 'Choose the project that you want to work on.',
    recent: 'Recent folders',
    ready: (project: string) => `What shall we do in ${project}?`,
    readyHint: 'Ask a question or describe a change. Each step shows up here as a card.',
  },

  sidebar: {
    label: 'Project',
    switch: (project: string) => `${project}: switch project`,
    branch: (branch: string) => `On branch ${branch}`,
    conversations: 'Conversations',
    new: 'New conversation',
    none: 'Send a message to start your first conversation here.',
    older: 'Show older',
    today: 'Today',
    yesterday: 'Yesterday',
    day: (date: Date) => date.toLocaleDateString(locale, { dateStyle: 'medium' }),
    delete: (title: string) => `Delete ${title}`,
  },
  pages: { tools: 'Tools', permissions: 'Permissions', settings: 'Settings' },
  activity: {
    idle: 'Done',
    working: 'Working',
    compacting: 'Compacting',
    asking: 'Waiting for you',
    retrying: 'Retrying',
    failed: 'Failed',
  },

  meter: (meter: Meter) => [used(meter), ...cached(meter), ...price(meter)].join(' · '),
  context: {
    open: 'Inspect the context',
    used,
    inAll: (meter: Meter) => `In all: ${usage(meter)}`,
    hint: 'What the next request holds. These sizes are estimates.',
    causes: {
      prompt: 'System prompt',
      instructions: 'Instructions',
      tools: 'Tool definitions',
      user: 'Your messages',
      model: 'Replies and calls',
      result: 'Tool results',
    },
    request: 'The exact request',
    copy: 'Copy the request',
    compact: 'Compact',
    compactHint: 'Have the model go on from a summary. The full history stays here.',
  },

  banners: {
    tour: 'This is the tour.',
    tourHint: 'A scripted model drives the real tools on a scratch copy of a sample project.',
    trust: 'Do you trust this folder?',
    trustHint:
      'Until you do, its own settings cannot allow anything, and commands that may start its programs ask first.',
    trustAction: 'Trust this folder',
    problems: 'Some settings cannot be used.',
    problemsHint: 'Fix the file and save it.',
    snapshotting: (files: number) =>
      `Taking a first snapshot for undo: ${count(files, 'file')} so far. You can start now.`,
    tooLarge: 'Undo does not cover commands here.',
    trackAnyway: 'Track anyway',
    trackingFailed: 'Tracking failed, so undo does not cover commands.',
    noSandbox: 'There is no sandbox here, so commands still ask.',
  },

  transcript: {
    label: 'Transcript',
    latest: 'Jump to latest',
    thinking: 'Thinking',
    working: 'Working…',
    compacting: 'Writing a summary to make room…',
    compacted: 'Compacted into a summary',
    compactedHint: 'From here on, the model has this summary in place of what came before.',
    retrying: (attempt: number, millis: number) => `Trying again in ${duration(millis)} (attempt ${attempt}).`,
    retry: 'Retry',
    queue: (calls: number) => `${count(calls, 'more call')} queued`,
    cannotDraw: (why: string) => `This entry cannot be drawn (${why}). The rest of the conversation is unharmed.`,
    edit: 'Edit message',
    editing: 'Edited message',
    rewind: 'Rewind',
    rewinds: { both: 'Files and conversation', conversation: 'Conversation only', files: 'Files only' },
    rewindHints: {
      both: 'You see the files first. The old conversation stays as a branch.',
      conversation: 'Files stay as they are. The old conversation stays as a branch.',
      files: 'You see the files first. The message goes at the end of this conversation.',
    },
    resend: 'Resend',
    previousBranch: 'Previous branch',
    nextBranch: 'Next branch',
    branch: (at: number, of: number) => `${at} / ${of}`,
    undoTurn: 'Undo turn',
    reviewChanges: 'Review changes',
    undone: (files: number) => (files === 0 ? 'Nothing was undone' : `Undid changes to ${count(files, 'file')}`),
    undoUndo: 'Undo this undo',
  },

  markdown: {
    copy: 'Copy code',
    copied: 'Copied',
    code: 'Code',
    image: (text: string) => (text ? `Image: ${text}` : 'Image'),
    done: 'Done',
    notDone: 'Not done',
  },

  card: {
    states: {
      streaming: 'Being written',
      queued: 'Queued',
      asking: 'Waiting for you',
      questioning: 'Waiting for you',
      delegating: 'Subagent at work',
      snapshotting: 'Waiting for the snapshot',
      running: 'Running',
      succeeded: 'Succeeded',
      failed: 'Failed',
      refused: 'Refused',
      interrupted: 'Interrupted',
    },
    cost: (millis: number, used: number) => `${duration(millis)} · ${tokens(used)}`,
    round: (meter: Meter) => `The request that made this call: ${usage(meter)}`,
    steps: (shown: boolean) => (shown ? 'Hide its steps' : 'Show its steps'),
    earlier: 'Show earlier steps',
    otherSteps: (calls: number) => count(calls, 'other call'),
    parallel: 'in parallel',
    otherCalls: { verb: 'Made', one: 'call', many: 'calls' },
    group: (parts: [GroupLabel, number][]) =>
      parts
        .map(
          ([label, calls], index) =>
            `${index ? label.verb.toLowerCase() : label.verb} ${count(calls, label.one, label.many)}`,
        )
        .join(', '),
    snapshotting: (files: number) =>
      `This may write, so it waits for the first snapshot: ${count(files, 'file')} so far.`,
    runWithoutUndo: 'Run without undo',
    waitingForInput: 'Waiting for input',
    hiddenInput: 'What you type is hidden, and the model never sees it.',
    idle: 'Idle: it prints nothing and does no work.',
    background: 'Move to background',
    showTerminal: 'Open terminal',
    terminal: 'Terminal',
    terminalHint: 'Click the terminal to type. Shift+Tab leaves it.',
    openPanel: 'Open in side panel',
    openFull: 'Open full output',
    saved: (saved: SavedOutput) =>
      `${bytes(saved.bytes)} of output; the model got ${saved.digest ? 'a digest' : 'the first part'}.` +
      (saved.path === null
        ? ' The rest could not be saved.'
        : saved.capped
          ? ' Its middle was too large to keep.'
          : ''),
    gap: (lines: number, similar: boolean) => `… ${count(lines, similar ? 'similar line' : 'line')}`,
    jump: 'Show in the full output',
    output: 'Output',
    imageSize: (width: number, height: number) => `${width} × ${height} pixels`,
  },

  prompt: {
    label: 'Permission request',

    folder: 'in',
    once: 'Allow once',
    always: 'Always allow',
    conversation: 'For this conversation',
    conversationHint: (rules: string[]) => `Allows ${rules.join(', ')} until this conversation is closed`,
    rehearse: 'Preview changes',
    rehearsing: 'Rehearsing…',
    rehearsal: 'Rehearsal',
    rehearsalHint: 'Run on a throwaway copy with no network. Your files are untouched.',
    rehearsalClean: 'It changed no files.',
    denyFirst: 'Deny…',
    deny: 'Deny',
    reason: 'Reason',
    reasonHint: 'Tell the model why, or what to do instead (optional)',
    denialHint: 'If you deny, tell the model why (optional)',
    waiting: (calls: number) => `${number(calls)} calls are waiting for you.`,
    together: 'Answer together…',
    togetherTitle: 'Answer several calls',
    allowTicked: (calls: number) => `Allow ${count(calls, 'call')}`,
    denyTicked: (calls: number) => `Deny ${count(calls, 'call')}`,
  },

  form: {
    label: 'Question',
    asks: (server: string | null) => (server === null ? 'The model asks' : `The MCP server “${server}” asks`),
    ownWords: 'Or answer in your own words',
    send: 'Answer',
    decline: 'Decline',
    open: (host: string) => `Open ${host}`,
    linkHint: 'Nothing is loaded until you open it, in your own browser.',
    badLink: 'This is not a web address, so it cannot be opened.',
    required: 'required',
    unset: 'Not set',
    yesNo: (yes: boolean) => (yes ? 'Yes' : 'No'),
    json: 'JSON',
    formats: { date: 'YYYY-MM-DD', 'date-time': 'YYYY-MM-DDThh:mm:ssZ' } as Record<string, string>,
    notJson: (field: string) => `“${field}” must be JSON, such as ["a", "b"] or {"key": 1}.`,
  },

  tasks: {
    label: 'Tasks',
    progress: (done: number, all: number) => `Tasks: ${number(done)} of ${number(all)} done`,
    statuses: { open: 'To do', active: 'In progress', done: 'Done' },
  },

  changes: {
    kinds: { created: 'new', modified: 'changed', deleted: 'deleted', mode: 'mode changed' },
    observed: (files: number) => `${count(files, 'file')} changed while this ran`,
    showAll: (files: number) => `Show all ${number(files)} files`,
    showMore: 'Show more files',
    uncovered: 'Undo cannot cover:',
    diff: (path: string) => `Diff of ${path}`,
    before: (path: string) => `${path} before`,
    after: (path: string) => `${path} after`,
    same: 'No lines differ.',
    undo: 'Undo',
    undoHunk: 'Undo hunk',
    undoFile: 'Undo file',
  },

  undo: {
    titles: {
      hunk: 'Undo this hunk?',
      file: 'Undo the changes to this file?',
      call: 'Undo this call?',
      turn: 'Undo this turn?',
      since: 'Rewind files to this message?',
      undo: 'Undo this undo?',
    },
    hint: 'Whatever is replaced is saved first, so you can undo this too.',
    nothing: 'There is nothing to undo: no file needs to change.',
    actions: {
      restore: 'Restore',
      delete: 'Delete',
      merge: 'Merge, keeping later edits',
      conflict: 'Conflict',
      skip: 'Skip',
    },
    overwrites: 'Ticking this file overwrites the later edits.',
    showConflict: 'Show the conflict',
    confirm: (files: number) => `Undo ${count(files, 'file')}`,
    skipped: 'Left alone:',
  },

  composer: {
    label: 'Message',
    placeholder: 'Ask, or describe a change · / for commands',
    commands: 'Commands and skills',
    noCommands: 'No commands yet. Each Markdown file in .claude/commands becomes one.',
    shadowed: (source: string) => `Hidden by another of this name. From ${source}`,
    send: 'Send',
    stop: 'Stop',
    stopHint: 'Stop (Escape)',
    mode: (mode: string) => `Mode: ${mode}`,
    model: (model: string) => `Model: ${model}`,
    scripted: 'Scripted model',
    noModel: 'none yet',
    jobs: (running: number) => `Background jobs: ${number(running)} running`,
    stopJob: (job: string) => `Stop ${job}`,
    plan: 'Go ahead with this plan? Or write back to change it.',
    approvals: { ask: 'Approve plan', edits: 'Approve and allow edits' },
    goAhead: 'The plan is approved. Go ahead.',
  },

  modes: {
    plan: { name: 'Plan first', hint: 'Only reads, and ends with a plan for you to approve.' },
    ask: { name: 'Ask before changes', hint: 'Reads the project freely. Edits and most commands ask.' },
    edits: { name: 'Allow edits', hint: 'Edits inside the project run. Most commands ask.' },
    auto: { name: 'Auto in a sandbox', hint: 'Edits run, and so do commands, in a sandbox with no network.' },
    bypass: { name: 'Bypass permissions', hint: 'Runs without asking and with no sandbox. Deny rules still hold.' },
  },

  panel: {
    label: 'Side panel',
    close: 'Close side panel',
    tabs: { output: 'Full output', model: 'What the model got', changes: 'Changes', context: 'Context' },
    pickCard: 'Choose “Open in side panel” on a finished card to see it here.',
    search: 'Search the output',
    searching: 'Searching…',
    found: (at: number, total: number) => (total ? `${number(at)} of ${number(total)}` : 'No matches'),
    onlyFirst: (first: number) =>
      `Stepping through the first ${number(first)} matches. Search for more text to narrow them.`,
    previous: 'Previous match',
    next: 'Next match',
    save: 'Save',
    size: (lines: number, size: number) => `${count(lines, 'line')} · ${bytes(size)}`,
    noOutput: 'This call printed nothing.',
    cut: ' … (cut; save the output to see it all)',
    input: 'The model sent',
    result: 'The model got',
    image: 'An image that the model got',
    files: 'Changed files',
    noChanges: 'No files have changed in this conversation. Edits and what commands write will show here.',
    fileCount: (files: number) => count(files, 'file'),
    unified: 'Unified',
    split: 'Side by side',
  },

  setup: {
    provider: 'Provider',
    key: 'API key',
    keyMissing: (variable: string | null) =>
      `Kept in your system’s keychain${variable ? `. Or set ${variable} and restart Belay` : ''}.`,
    keyVariable: (variable: string) => `Leave empty to use the key in ${variable}.`,
    keyKept: 'Leave empty to keep the key that you gave before.',
    keyNotNeeded: 'Leave empty unless your server asks for one.',
    model: 'Model',
    modelHint: 'Type any model id',
    list: 'List models',
    listing: 'Listing…',
    noneListed: 'The server listed no models. Type a model id.',
    suggestions: 'Suggested models',
    advanced: 'Advanced',
    url: 'Base URL',
    api: 'API',
    apis: {
      anthropic: 'Anthropic Messages',
      responses: 'OpenAI Responses',
      chat: 'OpenAI Chat Completions',
      ollama: 'Ollama',
    },
    headerName: 'Header name',
    headerValue: 'Header value',
    addHeader: 'Add a header',
    removeHeader: 'Remove header',
    tokenCommand: 'Token command',
    tokenCommandHint: 'Prints a token, in place of a key',
    proxy: 'Proxy',
    context: 'Context limit in tokens',
    output: 'Output limit in tokens',
    automatic: 'Automatic',
    save: 'Test and save',
    testing: 'Asking the model to call a tool…',
    saved: (model: string) => `${model} called a tool correctly. It is now your model.`,
    done: 'Done',
  },

  settings: {
    model: 'Provider and model',
    storage: 'Storage',
    outputs: 'Saved outputs',
    outputsHint: 'Full outputs that were too long for the model. Once cleared, they cannot be opened again.',
    clear: 'Clear saved outputs',
    clearAction: 'Clear',
    clearTitle: 'Clear all saved outputs?',
    versions: 'File versions',
    versionsHint: 'What undo restores from. The oldest go first when the store is full.',
  },

  tools: {
    totals: (loaded: number, cost: number, deferred: number, hidden: number) =>
      `${number(loaded)} in every request (${tokens(cost)}), ${number(deferred)} deferred, ${number(hidden)} left out.`,
    search: 'Search by name or description',
    none: 'No tool matches.',
    deferred: 'deferred',
    deferredHint: 'It costs these tokens only once the model has asked for it.',
    offer: (tool: string) => `Offer ${tool} to the model`,
    source: (server: string | null) => (server === null ? 'Built in' : `From the MCP server “${server}”`),
    schema: 'Input schema',
    try: 'Try it',
    run: 'Run',
    runHint: 'Runs for real, and asks first unless your rules allow it.',
    leftOut: (why: string) => `Left out: ${why}`,
  },

  servers: {
    title: 'MCP servers',
    hint: 'They bring more tools, whose calls ask like any other.',
    label: (name: string) => `Server ${name}`,
    status: (status: ServerStatus) =>
      status.type === 'ready'
        ? count(status.tools, 'tool')
        : { held: 'Not started', starting: 'Starting…', needs_sign_in: 'Signed out', failed: 'Failed' }[status.type],
    source: (file: string, protocol: string | null) => `From ${file}${protocol ? ` · protocol ${protocol}` : ''}`,
    addFirst: 'Add a server…',
    add: 'Add server',
    name: 'Name',
    target: 'Command or URL',
    targetHint: 'For variables or headers, paste the server’s JSON: {"command": …, "args": […], "env": {…}}',
    openQuote: 'A quote in the command is never closed.',
    restart: 'Restart',
    signIn: 'Sign in',
    approve: 'Approve…',
    trusting: {
      title: 'Trust this folder?',
      hint: 'Its rules come into force, and its MCP servers start with your rights, unless they are disabled:',
      action: 'Trust this folder',
    },
    removing: ({ name, source }: ServerView) => ({
      title: `Remove ${name}?`,
      hint: `It stops, and its entry goes from ${source}.`,
      action: 'Remove',
    }),
    stderr: 'Standard error',
    traffic: 'Traffic, newest first',
    direction: (sent: boolean) => (sent ? 'sent' : 'received'),
    refresh: 'Refresh',
    nothing: 'Nothing so far.',
  },

  permissions: {
    trust: 'Folder trust',
    trusted: 'You trust this folder, so the rules that it ships are in force.',
    distrust: 'Stop trusting',
    rules: 'Rules',
    rulesHint: 'Deny beats ask, and ask beats allow. Where no rule matches, the mode decides.',
    noRules: 'No rules yet. Add one below, or choose “Always allow” when a call asks.',
    verdicts: { allow: 'Allow', ask: 'Ask', deny: 'Deny' },
    files: { local: 'This project, only me', project: 'This project, shared', user: 'All my projects' },
    verdict: 'Verdict',
    rule: 'Rule',
    file: 'Save for',
    add: 'Add rule',
    remove: (rule: string) => `Remove ${rule}`,
    notInForce: 'waits for trust',
    readOnly: 'read only',
    grants: 'Sandbox',
    grantsHint: 'What commands may reach in auto mode, besides the project. Put one on each line.',
    ports: 'Loopback ports',
    envFiles: 'Secret files to read',
    writable: 'Folders to write to',
    badPort: (port: string) => `“${port}” is not a port. Use a number from 1 to 65535.`,
    saveGrants: 'Save grants',
    grantsSaved: 'Saved.',
    test: 'Test a call',
    testHint: 'See what the rules would say. Nothing runs.',
    tool: 'Tool',
    input: 'Input as JSON',
    mode: 'Mode',
    check: 'Test call',
    decisions: 'Past decisions',
    noDecisions: 'None yet. Calls that are allowed or denied will be listed here.',
    decision: (allowed: boolean, asked: boolean) => `${allowed ? 'Allowed' : 'Denied'}${asked ? ' by you' : ''}`,
  },

  deleting: {
    title: 'Delete this conversation?',
    hint: (title: string) =>
      `“${title}” goes for good, with its saved outputs and the means to undo it. Your files stay as they are.`,
    action: 'Delete',
  },
  quitting: { title: 'Quit while work is going on?', hint: 'Quitting ends these:', action: 'Quit' },
};
