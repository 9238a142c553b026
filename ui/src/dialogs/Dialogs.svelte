<script lang="ts">
  import ProviderSetup from '../pages/ProviderSetup.svelte';
  import { app } from '../state/app.svelte';
  import { view } from '../state/view.svelte';
  import { t } from '../strings';
  import AnswerDialog from './AnswerDialog.svelte';
  import ConfirmDialog from './ConfirmDialog.svelte';
  import Dialog from './Dialog.svelte';
  import UndoDialog from './UndoDialog.svelte';

  function finishSetup() {
    view.dialog = null;
    if (app.project?.tour) app.leaveTour();
  }
</script>

<!-- As a keyed list of one, a dialog keeps its own value while it closes. -->
{#each view.dialog ? [view.dialog] : [] as dialog (dialog)}
  {#if dialog.type === 'setup'}
    <Dialog title={t.welcome.setUp}><ProviderSetup ondone={finishSetup} /></Dialog>
  {:else if dialog.type === 'undo'}
    <UndoDialog scope={dialog.scope} afterwards={dialog.afterwards} />
  {:else if dialog.type === 'answer'}
    <AnswerDialog calls={dialog.calls} />
  {:else}
    <ConfirmDialog confirmation={dialog} />
  {/if}
{/each}
