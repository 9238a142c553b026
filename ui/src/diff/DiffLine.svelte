<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { DiffRow } from '../backend';
  import Spans from '../text/Spans.svelte';

  interface Props {
    row: DiffRow | null;
    number: number | null | undefined;
    /** Lines are left out above this one. */
    parted: boolean;
    children?: Snippet;
  }
  const { row, number, parted, children }: Props = $props();

  const signs = { context: '', added: '+', removed: '−' };
</script>

<div class={['line', row?.kind ?? 'absent', { parted }]}>
  {#if row}
    <span class="number">{number}</span>
    <span class="sign">{signs[row.kind]}</span>
    <span class="code"><Spans spans={row.spans} /></span>
    {@render children?.()}
  {/if}
</div>

<style>
  .added {
    --changed-word: var(--added-word);
    background: var(--added);
  }
  .removed {
    --changed-word: var(--removed-word);
    background: var(--removed);
  }
  .absent {
    background: var(--hover);
  }
  .parted {
    box-shadow: inset 0 1px var(--edge);
  }
  /* Sets off the rest of a line that wraps. */
  .code {
    padding-left: 4ch;
    text-indent: -4ch;
  }
  .sign {
    flex: none;
    width: 2.5ch;
    -webkit-user-select: none;
    user-select: none;
  }
</style>
