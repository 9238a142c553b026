<!-- @component A name on the left of each row, and figures on the right. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import { scrollsByKey } from '../../controls/scrolling';

  const { head, children }: { head: string[]; children: Snippet } = $props();
</script>

<div class="box" {@attach scrollsByKey}>
  <table>
    <thead>
      <tr>
        {#each head as name, index (index)}<th>{name}</th>{/each}
      </tr>
    </thead>
    <tbody>{@render children()}</tbody>
  </table>
</div>

<style>
  .box {
    overflow-x: auto;
  }
  table {
    width: 100%;
    border-collapse: collapse;
    font-size: 13px;
    font-variant-numeric: tabular-nums;
  }
  th {
    color: var(--muted);
    font-size: 12px;
    font-weight: 500;
  }
  th,
  table :global(td) {
    padding: 6px 12px 6px clamp(4px, 0.9vw, 14px);
    text-align: right;
    white-space: nowrap;
  }
  table :global(td) {
    border-top: 1px solid var(--line);
  }
  table :global(tr > :first-child) {
    width: 100%;
    min-width: 110px;
    max-width: 0;
    padding-left: 12px;
    font-variant-numeric: normal;
    text-align: left;
  }
</style>
