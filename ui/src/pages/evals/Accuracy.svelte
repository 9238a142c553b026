<!-- @component A share from 0 to 100%, as a dot inside its confidence interval. -->
<script lang="ts">
  import type { Estimate } from '../../backend';
  import { figure, range, words } from './strings';

  const { accuracy }: { accuracy: Estimate | null } = $props();
</script>

<span class="row accuracy" title={accuracy && words.interval(range(accuracy))}>
  <span class="value">{figure('accuracy', accuracy?.value)}</span>
  <span class="scale" role="img" aria-label={accuracy && words.interval(range(accuracy))}>
    {#if accuracy}
      <span class="interval" style:left="{accuracy.low * 100}%" style:right="{100 - accuracy.high * 100}%"></span>
      <span class="dot" style:left="{accuracy.value * 100}%"></span>
    {/if}
  </span>
</span>

<style>
  .accuracy {
    flex: none;
    gap: 10px;
    justify-content: end;
  }
  .value {
    min-width: 42px;
    font-variant-numeric: tabular-nums;
    text-align: right;
  }
  .scale {
    position: relative;
    flex: none;
    width: 84px;
    height: 6px;
    margin-right: 4px;
    border-radius: 3px;
    background: var(--line);
  }
  .scale > * {
    position: absolute;
    border-radius: 5px;
    background: var(--accent);
  }
  .interval {
    height: 100%;
    opacity: 0.35;
  }
  .dot {
    width: 10px;
    height: 10px;
    margin: -2px -5px;
  }
</style>
