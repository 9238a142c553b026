<!-- @component Any page but the conversation. -->
<script lang="ts">
  import { messageOf, type Project } from '../backend';
  import Failure from '../controls/Failure.svelte';
  import { view } from '../state/view.svelte';
  import Permissions from './Permissions.svelte';
  import Settings from './Settings.svelte';
  import Tools from './tools/Tools.svelte';

  const { project }: { project: Project } = $props();
</script>

{#key view.page}
  <div class="page">
    <div class="column">
      {#if view.page === 'tools'}<Tools {project} />
      {:else if view.page === 'evals'}
        {#await import('./evals/Evals.svelte') then { default: Evals }}
          <Evals {project} />
        {:catch error}
          <Failure message={messageOf(error)} />
        {/await}
      {:else if view.page === 'permissions'}<Permissions {project} />
      {:else}<Settings />{/if}
    </div>
  </div>
{/key}

<style>
  .page {
    /* With the scroll bar always there and mirrored, no page moves sideways. */
    padding-left: 10px;
    overflow-y: scroll;
  }
  .column {
    display: flex;
    flex-direction: column;
    gap: 28px;
    max-width: calc(var(--column) - 20px);
    padding: 22px 10px 40px;
  }
</style>
