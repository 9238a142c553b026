<script lang="ts">
  import { scrollsByKey } from '../controls/scrolling';
  import { view, type Confirmation } from '../state/view.svelte';
  import { t } from '../strings';
  import Exact from '../text/Exact.svelte';
  import Dialog from './Dialog.svelte';

  const { confirmation }: { confirmation: Confirmation } = $props();

  function confirm() {
    confirmation.confirm();
    view.dialog = null;
  }
</script>

<Dialog title={confirmation.title}>
  <p>{confirmation.hint}</p>
  {#if confirmation.commands}
    <ul class="box list" {@attach scrollsByKey}>
      {#each confirmation.commands as text, index (index)}<li class="mono"><Exact {text} /></li>{/each}
    </ul>
  {/if}
  <div class="actions">
    <button class="button" onclick={() => (view.dialog = null)}>{t.cancel}</button>
    <button class="button danger" onclick={confirm}>{confirmation.action}</button>
  </div>
</Dialog>
