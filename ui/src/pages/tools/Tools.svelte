<script lang="ts">
  import { request, type Project, type ToolListing } from '../../backend';
  import Load from '../../controls/Load.svelte';
  import Some from '../../controls/Some.svelte';
  import { app } from '../../state/app.svelte';
  import { t } from '../../strings';
  import Servers from './Servers.svelte';
  import Tool from './Tool.svelte';

  const { project }: { project: Project } = $props();

  let query = $state('');
  const path = $derived(project.path);

  const { compare } = new Intl.Collator('en', { numeric: true });
  /** A tool keeps its place when it is switched off. */
  const inOrder = (a: ToolListing, b: ToolListing) =>
    compare(a.server ?? '', b.server ?? '') || compare(a.name, b.name);

  function matches({ name, description }: ToolListing): boolean {
    const text = `${name} ${description}`.toLowerCase();
    return query
      .toLowerCase()
      .split(' ')
      .every((word) => text.includes(word));
  }
</script>

<Servers {project} />

<section class="stack">
  <Load read={() => request({ type: 'list_tools', project: path })} revision={app.serverRevision}>
    {#snippet children(tools, reload)}
      {const offered = $derived(tools.filter((tool) => !tool.left_out))}
      {const loaded = $derived(offered.filter((tool) => !tool.deferred))}
      {const found = $derived(tools.filter(matches).sort(inOrder))}
      <div>
        <h2>{t.pages.tools}</h2>
        <p class="muted">
          {t.tools.totals(
            loaded.length,
            loaded.reduce((sum, tool) => sum + tool.tokens, 0),
            offered.length - loaded.length,
            tools.length - offered.length,
          )}
        </p>
      </div>
      <input aria-label={t.tools.search} placeholder={t.tools.search} spellcheck="false" bind:value={query} />
      <div class="box list">
        <Some items={found} key={(tool) => `${tool.server} ${tool.name}`}>
          {#snippet children(tool)}<Tool project={path} {tool} onchange={reload} />{/snippet}
        </Some>
        {#if !found.length}<p class="muted">{t.tools.none}</p>{/if}
      </div>
    {/snippet}
  </Load>
</section>
