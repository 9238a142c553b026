<script lang="ts">
  import { untrack } from 'svelte';
  import { request, type Project, type SandboxGrants } from '../backend';
  import Failure from '../controls/Failure.svelte';
  import { Task } from '../state/task.svelte';
  import { t } from '../strings';

  const { project, local, other }: { project: Project; local: SandboxGrants; other: SandboxGrants } = $props();

  const KINDS = ['ports', 'envFiles', 'writable'] as const;

  const { ports, envFiles, writable } = untrack(() => local);
  const draft = $state({ ports: ports.join('\n'), envFiles: envFiles.join('\n'), writable: writable.join('\n') });
  const elsewhere = $derived(KINDS.flatMap((kind) => other[kind].map(String)));
  const saving = new Task<null>();

  const linesOf = (text: string) =>
    text
      .split('\n')
      .map((line) => line.trim())
      .filter(Boolean);

  function portOf(text: string): number {
    const port = Number(text);
    if (!/^\d+$/.test(text) || port < 1 || port > 65535) throw new Error(t.permissions.badPort(text));
    return port;
  }

  function save(event: SubmitEvent) {
    event.preventDefault();
    void saving.run(() => {
      const grants = {
        ports: linesOf(draft.ports).map(portOf),
        envFiles: linesOf(draft.envFiles),
        writable: linesOf(draft.writable),
      };
      return request({ type: 'set_grants', project: project.path, grants });
    });
  }
</script>

<form class="stack" spellcheck="false" onsubmit={save} oninput={() => saving.clear()}>
  <div>
    <h2>{t.permissions.grants}</h2>
    <p class="muted">{t.permissions.grantsHint}</p>
  </div>
  {#if project.no_sandbox}<p class="note"><strong>{t.banners.noSandbox}</strong> {t.phrase(project.no_sandbox)}</p>{/if}
  <div class="row">
    {#each KINDS as kind (kind)}
      <label class="field grow">
        {t.permissions[kind]}<textarea class="mono" rows="3" bind:value={draft[kind]}></textarea>
      </label>
    {/each}
  </div>
  {#if elsewhere.length}<p class="muted">{t.permissions.otherGrants} <code>{elsewhere.join(', ')}</code></p>{/if}
  <Failure message={saving.error} />
  <div class="row">
    <button class="button">{t.permissions.saveGrants}</button>
    <span class="good" role="status">{saving.value === null ? t.permissions.grantsSaved : ''}</span>
  </div>
</form>

<style>
  code {
    overflow-wrap: anywhere;
  }
  textarea {
    resize: none;
  }
</style>
