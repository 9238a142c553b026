<script lang="ts">
  import { request, type Conversation } from '../backend';
  import Failure from '../controls/Failure.svelte';
  import { isComposing } from '../controls/keys';
  import { Task } from '../state/task.svelte';
  import { view } from '../state/view.svelte';
  import { t } from '../strings';
  import Dialog from './Dialog.svelte';

  const { conversation }: { conversation: Conversation } = $props();

  let title = $derived(conversation.title);
  const renaming = new Task();

  function onsubmit(event: SubmitEvent) {
    event.preventDefault();
    void renaming.run(async () => {
      await request({ type: 'rename', conversation: conversation.id, title });
      view.dialog = null;
    });
  }
</script>

<Dialog title={t.renaming.title}>
  <form class="stack" {onsubmit}>
    <input
      aria-label={t.renaming.label}
      data-first
      bind:value={title}
      onkeydown={(event) => event.key === 'Enter' && isComposing(event) && event.preventDefault()}
    />
    <Failure message={renaming.error} />
    <div class="actions">
      <button type="button" class="button" onclick={() => (view.dialog = null)}>{t.cancel}</button>
      <button class="button primary" disabled={!title.trim()}>{t.renaming.action}</button>
    </div>
  </form>
</Dialog>
