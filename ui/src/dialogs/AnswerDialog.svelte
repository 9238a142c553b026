<!-- @component Answers the calls that waited when it opened, so that a later one is never approved unseen. -->
<script lang="ts">
  import { SvelteSet } from 'svelte/reactivity';
  import { request, type Answer, type EntryId } from '../backend';
  import Asked from '../cards/Asked.svelte';
  import Failure from '../controls/Failure.svelte';
  import { Task } from '../state/task.svelte';
  import { view, type PendingCall } from '../state/view.svelte';
  import { t } from '../strings';
  import Exact from '../text/Exact.svelte';
  import Dialog from './Dialog.svelte';

  const { calls }: { calls: PendingCall[] } = $props();

  const unticked = new SvelteSet<EntryId>();
  const ticked = $derived(calls.map(({ id }) => id).filter((id) => !unticked.has(id)));
  const answering = new Task();
  let reason = $state('');

  function answer(answer: Answer) {
    void answering.run(async () => {
      await request({ type: 'answer', calls: ticked, answer });
      view.dialog = null;
    });
  }
</script>

<Dialog title={t.prompt.togetherTitle}>
  <ul class="box list">
    {#each calls as { id, tool, prompt } (id)}
      <li>
        <label class="row">
          <input type="checkbox" checked={!unticked.has(id)} onchange={() => unticked.delete(id) || unticked.add(id)} />
          <strong class="grow">{t.phrase(prompt.question)}</strong><small>{tool}</small>
        </label>
        <div>
          <Asked preview={prompt.preview} />
          <small><Exact text={t.phrase(prompt.reason)} /></small>
          {#each prompt.warnings as warning, index (index)}<p>
              <small class="bad"><Exact text={t.phrase(warning)} /></small>
            </p>{/each}
        </div>
      </li>
    {/each}
  </ul>
  <input aria-label={t.prompt.reason} placeholder={t.prompt.denialHint} bind:value={reason} />
  <Failure message={answering.error} />
  <div class="actions">
    <button class="button" disabled={!ticked.length} onclick={() => answer({ type: 'deny', reason: reason.trim() })}>
      {t.prompt.denyTicked(ticked.length)}
    </button>
    <button class="button primary" disabled={!ticked.length} onclick={() => answer({ type: 'once' })}>
      {t.prompt.allowTicked(ticked.length)}
    </button>
  </div>
</Dialog>

<style>
  li > div {
    margin-left: 21px;
  }
</style>
