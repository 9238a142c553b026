<script lang="ts">
  import { request, type RuleFile } from '../../backend';
  import Failure from '../../controls/Failure.svelte';
  import { takeFocus } from '../../controls/keys';
  import { app } from '../../state/app.svelte';
  import { Task } from '../../state/task.svelte';
  import { t } from '../../strings';
  import { serverJson } from './serverJson';

  const { project, close }: { project: string; close: () => void } = $props();

  let name = $state('');
  let target = $state('');
  let file = $state<RuleFile>('user');
  const adding = new Task();

  function add(event: SubmitEvent) {
    event.preventDefault();
    void adding.run(async () => {
      await request({ type: 'add_server', project, file, name: name.trim(), json: serverJson(target) });
      app.serverRevision++;
      close();
    });
  }
</script>

<form class="box stack" spellcheck="false" onsubmit={add}>
  <div class="row">
    <label class="field grow">{t.servers.name}<input required bind:value={name} {@attach takeFocus} /></label>
    <label class="field">
      {t.permissions.file}
      <select bind:value={file}>
        {#each Object.entries(t.permissions.files) as [value, name] (value)}<option {value}>{name}</option>{/each}
      </select>
    </label>
  </div>
  <label class="field">
    {t.servers.target}<textarea class="mono" required rows="2" bind:value={target}></textarea>
    <small>{t.servers.targetHint}</small>
  </label>
  <Failure message={adding.error} />
  <div class="row">
    <button type="button" class="button push" onclick={close}>{t.cancel}</button>
    <button class="button primary" disabled={adding.running}>{t.servers.add}</button>
  </div>
</form>

<style>
  form {
    padding: 12px;
  }
  textarea {
    resize: vertical;
  }
</style>
