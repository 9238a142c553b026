<script lang="ts">
  import type { EvalFinding } from '../../backend';
  import Exact from '../../text/Exact.svelte';
  import { words } from './strings';

  const { findings }: { findings: EvalFinding[] } = $props();

  const kinds = $derived([...new Set(findings.map(({ kind }) => kind))]);
</script>

<section class="stack">
  <h2>{words.findings}</h2>
  <ul class="box list">
    {#each kinds as kind (kind)}
      <li>
        <strong>{words.kinds[kind]}</strong>
        {#each findings.filter((finding) => finding.kind === kind) as { tools, count, tasks, example }, index (index)}
          <div class="finding">
            <code class="grow">{tools.join(kind === 'sequence' ? ' → ' : ', ')}</code>
            {#if tasks.length}<small title={tasks.join(', ')}>{words.times(count, tasks.length)}</small>{/if}
          </div>
          {#if example}<p class="clip muted" title={example}><small><Exact text={example} /></small></p>{/if}
        {/each}
      </li>
    {/each}
  </ul>
</section>

<style>
  .finding {
    display: flex;
    align-items: baseline;
    gap: 12px;
    margin-top: 3px;
    overflow-wrap: anywhere;
  }
</style>
