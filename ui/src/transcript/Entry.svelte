<!-- @component Any entry but a call or a message of the person's. -->
<script lang="ts">
  import type { Entry } from '../backend';
  import CopyButton from '../controls/CopyButton.svelte';
  import Icon from '../controls/Icon.svelte';
  import Markdown from '../markdown/Markdown.svelte';
  import { conversationOf } from '../state/entries';
  import { view } from '../state/view.svelte';
  import { t } from '../strings';
  import Undone from './Undone.svelte';

  const { entry }: { entry: Entry } = $props();

  const id = $derived(entry.id);
  const body = $derived(entry.body);
  const open = $derived(view.unfolded.get(id) ?? false);
</script>

{#if body.type === 'text'}
  <div class="reply">
    <Markdown text={body.text} />
    <span class="copy box"><CopyButton text={body.text} label={t.transcript.copyReply} /></span>
  </div>
{:else if body.type === 'thinking'}
  <button class="row muted" aria-expanded={open} onclick={() => view.unfolded.set(id, !open)}>
    <Icon name={open ? 'down' : 'right'} size={12} />{t.transcript.thinking}
  </button>
  {#if open}<p class="aside">{body.text}</p>{/if}
{:else if body.type === 'compacted'}
  <button class="compacted row muted" aria-expanded={open} onclick={() => view.unfolded.set(id, !open)}>
    <Icon name={open ? 'down' : 'right'} size={12} />{t.transcript.compacted}
  </button>
  {#if open}<div class="summary box stack">
      <small>{t.transcript.compactedHint}</small><Markdown text={body.summary} />
    </div>{/if}
{:else if body.type === 'notice'}
  <p class="aside notice">{t.phrase(body.text)}</p>
{:else if body.type === 'undone'}
  <Undone conversation={conversationOf(id)} report={body.report} />
{/if}

<style>
  button {
    gap: 5px;
    font-size: 13px;
  }
  .reply {
    position: relative;
  }
  .copy {
    position: absolute;
    right: 0;
    bottom: -4px;
    display: flex;
    border-radius: 7px;
    overflow: visible;
  }
  .reply:not(:hover, :focus-within) .copy {
    opacity: 0;
  }
  .compacted {
    width: 100%;
  }
  .compacted::before,
  .compacted::after {
    content: '';
    flex: 1;
    margin-inline: 4px;
    border-top: 1px solid var(--line);
  }
  .summary {
    margin-top: 8px;
    padding: 10px 14px;
  }
  .aside {
    margin-left: 5px;
    padding-left: 11px;
    border-left: 2px solid var(--line);
    color: var(--muted);
    font-size: 13px;
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
  .notice {
    border-color: var(--warn-edge);
    color: var(--ink);
  }
</style>
