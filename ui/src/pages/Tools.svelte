<script lang="ts">
  import { request } from '../backend';
  import Load from '../controls/Load.svelte';
  import { t } from '../strings';

  const { project }: { project: string } = $props();
</script>

<section class="stack">
  <p class="muted">{t.tools.hint}</p>
  <Load read={() => request({ type: 'list_tools', project })}>
    {#snippet children(tools)}
      <div class="box list">
        {#each tools as tool, index (index)}
          <details>
            <summary class="row">
              <strong>{tool.name}</strong>
              <span class={['clip grow', { warn: tool.left_out }]}>
                {tool.left_out ? t.tools.leftOut(tool.left_out) : tool.description}
              </span>
              <small>{t.tokens(tool.tokens)}</small>
            </summary>
            <p>{tool.description}</p>
            <pre class="muted">{JSON.stringify(tool.schema, null, 2)}</pre>
          </details>
        {:else}
          <p class="muted">{t.tools.none}</p>
        {/each}
      </div>
    {/snippet}
  </Load>
</section>

<style>
  summary {
    width: auto;
  }
  strong {
    min-width: 56px;
    color: var(--ink);
  }
  details p {
    margin-block: 8px;
    white-space: pre-wrap;
  }
</style>
