<script lang="ts">
  import type { EvalComparison, EvalDifference, EvalMeasures, EvalMetric } from '../../backend';
  import type { Bench } from './bench.svelte';
  import { figure, words } from './strings';
  import Table from './Table.svelte';

  const { bench, comparison, title }: { bench: Bench; comparison: EvalComparison; title: string } = $props();

  const SIDES = ['before', 'after'] as const;
  let metric = $state<EvalMetric>('accuracy');

  const valueOf = (measures: EvalMeasures) =>
    (metric === 'accuracy' ? measures.accuracy?.value : measures[metric]) ?? 0;
  const pairs = $derived(
    comparison.pairs
      .map(({ task, before, after }) => ({ task, before: valueOf(before), after: valueOf(after) }))
      .sort((a, b) => Math.abs(b.after - b.before) - Math.abs(a.after - a.before)),
  );
  const most = $derived(
    metric === 'accuracy' ? 1 : Math.max(...pairs.flatMap(({ before, after }) => [before, after])) || 1,
  );

  function verdictOf({ metric, before, after, change, noise }: EvalDifference) {
    if (before === after) return { tone: 'muted', text: words.same };
    if (noise) return { tone: 'muted', text: change ? words.noise : words.tooFew };
    const better = metric === 'accuracy' ? after > before : after < before;
    return better ? { tone: 'good', text: words.better } : { tone: 'bad', text: words.worse };
  }

  /** Zero is in the middle. Half the scale is the larger of the two means, or as much as the interval needs. */
  function placeOf(value: number, { before, after, change }: EvalDifference) {
    const reach = Math.max(before, after, -(change?.low ?? 0), change?.high ?? 0) || 1;
    return `${50 + (50 * value) / reach}%`;
  }
</script>

<section class="stack">
  <h2>{title}</h2>
  {#each SIDES as side (side)}
    {const run = $derived(comparison[side])}
    <div class="row legend">
      <span class="dot {side}"></span>
      <span class="side">{words[side]}</span>
      <button class="link" onclick={() => (bench.shown = { type: 'run', run: run.id })}>{words.run(run.id)}</button>
      {#if run.options.variant}<span class="chip">{run.options.variant}</span>{/if}
      <small class="clip">{run.model}</small>
    </div>
  {/each}
  <Table head={['', words.before, words.after, words.change, '']}>
    {#each comparison.differences as difference (difference.metric)}
      {const { metric, before, after, change } = $derived(difference)}
      {const { tone, text } = $derived(verdictOf(difference))}
      <tr>
        <td>{words.metrics[metric]}</td>
        <td>{figure(metric, before)}</td>
        <td>{figure(metric, after)}</td>
        <td
          title={change && words.interval(`${figure(metric, change.low, true)} … ${figure(metric, change.high, true)}`)}
        >
          <span class="row change">
            {figure(metric, after - before, true)}
            <svg class={tone} aria-hidden="true">
              <line class="axis" x1="50%" x2="50%" y2="100%" />
              {#if change}
                <line x1={placeOf(change.low, difference)} x2={placeOf(change.high, difference)} y1="50%" y2="50%" />
              {/if}
              <circle cx={placeOf(after - before, difference)} cy="50%" r="4" />
            </svg>
          </span>
        </td>
        <td class={tone}>{text}</td>
      </tr>
    {/each}
  </Table>
  {#if comparison.unpaired.length}<small>{words.unpaired(comparison.unpaired.join(', '))}</small>{/if}
</section>

<section class="stack">
  <div class="row">
    <h2 class="grow">{words.byTask}</h2>
    <select aria-label={words.byTask} bind:value={metric}>
      {#each comparison.differences as { metric } (metric)}<option value={metric}>
          {words.metrics[metric]}
        </option>{/each}
    </select>
  </div>
  <Table head={[words.task, '', words.before, words.after]}>
    {#each pairs as { task, before, after } (task)}
      {const [from, to] = $derived([before, after].map((value) => `${(100 * value) / most}%`))}
      <tr>
        <td class="clip" title={task}>{task}</td>
        <td>
          <svg class="pair" aria-hidden="true">
            <line class="axis" x2="100%" y1="50%" y2="50%" />
            <line x1={from} x2={to} y1="50%" y2="50%" />
            <circle class="before" cx={from} cy="50%" r="5.5" />
            <circle cx={to} cy="50%" r="4" />
          </svg>
        </td>
        <td>{figure(metric, before)}</td>
        <td>{figure(metric, after)}</td>
      </tr>
    {/each}
  </Table>
</section>

<style>
  .legend + .legend {
    margin-top: -6px;
  }
  .side {
    min-width: 44px;
  }
  .dot {
    flex: none;
    width: 10px;
    height: 10px;
    border-radius: 50%;
  }
  .dot.before {
    border: 1.5px solid var(--edge);
  }
  .dot.after {
    background: var(--accent);
  }
  .change {
    justify-content: end;
    gap: 14px;
    padding-left: 10px;
  }
  svg {
    display: block;
    width: clamp(110px, 14vw, 200px);
    height: 18px;
    overflow: visible;
    fill: currentColor;
  }
  .pair {
    width: clamp(180px, 24vw, 360px);
    margin-inline: 8px 16px;
    color: var(--accent);
  }
  line {
    stroke: currentColor;
    stroke-width: 2;
  }
  .axis {
    stroke: var(--edge);
    stroke-width: 1;
    opacity: 0.5;
  }
  circle.before {
    fill: var(--surface);
    stroke: var(--edge);
    stroke-width: 1.5;
  }
</style>
