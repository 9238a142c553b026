<script lang="ts">
  import Icon from '../controls/Icon.svelte';
  import { isEscape, isSend, takeFocus } from '../controls/keys';
  import Menu from '../controls/Menu.svelte';
  import { app } from '../state/app.svelte';
  import { perform, view } from '../state/view.svelte';
  import { t } from '../strings';
  import Bars from './Bars.svelte';
  import Commands from './Commands.svelte';
  import { MODES } from './modes';

  let sending = false;
  let commands = $state<ReturnType<typeof Commands>>();

  const draft = $derived(app.drafts[app.draftKey] ?? '');
  const typedCommand = $derived(/^\/(\S*)$/.exec(draft)?.[1]);
  const project = $derived(app.project?.path);
  const model = $derived(app.project?.tour ? t.composer.scripted : app.overview?.model?.model);
  const modes = $derived(
    MODES.map((mode) => ({ ...t.modes[mode], checked: mode === app.mode, choose: () => app.setMode(mode) })),
  );

  const setDraft = (text: string) => (app.drafts[app.draftKey] = text);

  async function send() {
    const text = draft;
    if (!text.trim() || sending) return;
    if (app.needsModel) {
      view.dialog = { type: 'setup' };
      return;
    }
    sending = true;
    setDraft('');
    view.messageBox?.focus();
    if (!(await app.send(text.trim()))) setDraft(text + draft);
    sending = false;
  }

  function stop() {
    if (app.transcript?.busy) void perform({ type: 'stop', conversation: app.transcript.id });
  }

  function chooseCommand(name: string) {
    setDraft(`/${name} `);
    view.messageBox?.focus();
  }

  function onkeydown(event: KeyboardEvent) {
    if (commands?.takeKey(event)) return event.preventDefault();
    if (!isSend(event)) return;
    event.preventDefault();
    void send();
  }
</script>

<svelte:window onkeydown={(event) => isEscape(event) && !view.dialog && stop()} />

<div class="column stack">
  {#if app.transcript}<Bars transcript={app.transcript} />{/if}
  <div class="composer">
    {#if project && typedCommand !== undefined}<Commands
        bind:this={commands}
        {project}
        typed={typedCommand}
        choose={chooseCommand}
      />{/if}
    <!-- A hidden copy of the text gives the box its height, with no measuring on each key. -->
    <div class="text" data-copy={draft.slice(0, 4000)}>
      <textarea
        aria-label={t.composer.label}
        placeholder={t.composer.placeholder}
        rows="1"
        bind:this={view.messageBox}
        bind:value={() => draft, setDraft}
        {onkeydown}
        {@attach takeFocus}></textarea>
    </div>
    <div class="row">
      <Menu label={t.composer.mode(t.modes[app.mode].name)} items={modes} class="chip" upward>
        <span class={['clip', { bad: app.mode === 'bypass' }]}>{t.modes[app.mode].name}</span>
      </Menu>
      <button
        class="chip model"
        aria-label={t.composer.model(model ?? t.composer.noModel)}
        onclick={() => (view.dialog = { type: 'setup' })}
      >
        <span class="clip">{model ?? t.composer.model(t.composer.noModel)}</span><Icon name="down" size={12} />
      </button>
      {#if app.transcript?.busy}
        <button
          class="button push"
          title={t.composer.stopHint}
          onclick={() => {
            stop();
            view.messageBox?.focus();
          }}
        >
          <Icon name="stop" size={12} />{t.composer.stop}
        </button>
      {:else}
        <button class="button primary push" disabled={!draft.trim()} onclick={send}>{t.composer.send}</button>
      {/if}
    </div>
  </div>
</div>

<style>
  .column {
    flex: none;
    gap: 6px;
    padding-block: 4px 14px;
  }
  .composer {
    position: relative;
    padding: 0 10px 9px 12px;
    border: 1px solid var(--line);
    border-radius: 12px;
    background: var(--surface);
  }
  .composer:focus-within {
    border-color: var(--accent);
  }
  .text {
    position: relative;
  }
  .text::after,
  textarea {
    padding: 11px 2px 9px;
    font-size: 14px;
    line-height: 21px;
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
  .text::after {
    content: attr(data-copy) ' ';
    display: block;
    max-height: 30vh;
    overflow: hidden;
    visibility: hidden;
  }
  textarea {
    position: absolute;
    inset: 0;
    width: 100%;
    height: 100%;
    border: 0;
    outline: 0;
    background: none;
    resize: none;
  }
  textarea:placeholder-shown {
    overflow: hidden;
    white-space: nowrap;
  }
  .model {
    min-width: 0;
  }
</style>
