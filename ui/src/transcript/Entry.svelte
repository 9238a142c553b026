<!-- @component Any entry but a call. -->
<script lang="ts">
  import type { Entry } from '../backend';
  import Icon from '../controls/Icon.svelte';
  import Markdown from '../markdown/Markdown.svelte';
  import type { Transcript } from '../state/transcript.svelte';
  import { t } from '../strings';
  import Undone from './Undone.svelte';
  import UserMessage from './UserMessage.svelte';

  const { transcript, entry }: { transcript: Transcript; entry: Entry } = $props();

  const id = $derived(entry.id);
  const body = $derived(entry.body);
</script>

{#if body.type === 'user'}
  <UserMessage {transcript} {id} text={body.text} branches={body.branches} />
{:else if body.type === 'text'}
  <Markdown text={body.text} />
{:else if body.type === 'thinking'}
  {const open = $derived(transcript.unfolded.get(id) ?? false)}
  <button class="row muted" aria-expanded={open} onclick={() => transcript.unfolded.set(id, !open)}>
    <Icon name={open ? 'down' : 'right'} size={12} />{t.transcript.thinking}
  </button>
  {#if open}<p class="aside">{body.text}</p>{/if}
{:else if body.type === 'notice'}
  <p class="aside">{body.text}</p>
{:else if body.type === 'undone'}
  <Undone conversation={transcript.id} report={body.report} />
{/if}

<style>
  button {
    gap: 5px;
    font-size: 13px;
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
</style>
