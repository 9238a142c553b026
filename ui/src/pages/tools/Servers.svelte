<script lang="ts">
  import { request, type Project } from '../../backend';
  import Load from '../../controls/Load.svelte';
  import { app } from '../../state/app.svelte';
  import { t } from '../../strings';
  import AddServer from './AddServer.svelte';
  import Server from './Server.svelte';

  const { project }: { project: Project } = $props();

  let adding = $state(false);
</script>

<section class="stack">
  <div class="row">
    <div class="grow">
      <h2>{t.servers.title}</h2>
      <p class="muted">{t.servers.hint}</p>
    </div>
    {#if !adding}<button class="button" onclick={() => (adding = true)}>{t.servers.addFirst}</button>{/if}
  </div>
  {#if adding}<AddServer project={project.path} close={() => (adding = false)} />{/if}
  <Load read={() => request({ type: 'list_servers', project: project.path })} revision={app.serverRevision}>
    {#snippet children(servers)}
      {#if servers.length}
        <div class="box list">
          {#each servers as server (`${server.source} ${server.name}`)}<Server
              {project}
              {server}
              all={servers}
            />{/each}
        </div>
      {/if}
    {/snippet}
  </Load>
</section>
