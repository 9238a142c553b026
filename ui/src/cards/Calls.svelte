<!-- @component One call, or several that ran in parallel under one heading. -->
<script lang="ts">
  import { t } from '../strings';
  import type { Call } from '../transcript/rows';
  import Card from './Card.svelte';
  import { groupLabels, groupStage } from './stage';
  import StageIcon from './StageIcon.svelte';

  const { calls }: { calls: Call[] } = $props();

  const grouped = $derived(calls.length > 1);
  const cards = $derived(calls.map(({ body }) => body.card));
  const asks = ({ body }: Call) => Number(['asking', 'questioning'].includes(body.card.state.type));
  /** Questions come last, where the eye is, however long the group. */
  const ordered = $derived(calls.toSorted((a, b) => asks(a) - asks(b)));
  const outcomes = $derived(cards.flatMap(({ state }) => (state.type === 'done' ? [state.outcome] : [])));
</script>

<div class={{ box: grouped, grouped }}>
  {#if grouped}
    <div class="heading row">
      <StageIcon stage={groupStage(cards)} />
      <strong class="clip">{t.card.group(groupLabels(cards))}</strong>
      <span class="chip">{t.card.parallel}</span>
      {#if outcomes.length === cards.length}
        <span class="extra push muted">
          {t.card.cost(
            Math.max(...outcomes.map(({ millis }) => millis)),
            outcomes.reduce((sum, { tokens }) => sum + tokens, 0),
          )}
        </span>
      {/if}
    </div>
  {/if}
  {#each ordered as call (call.id)}<Card id={call.id} card={call.body.card} {grouped} />{/each}
</div>

<style>
  .grouped {
    padding-bottom: 4px;
  }
  .heading {
    height: 36px;
    margin-bottom: 4px;
    padding-inline: 12px;
    border-bottom: 1px solid var(--line);
    font-size: 13px;
  }
  .chip {
    flex: none;
    padding-block: 0;
  }
  .extra {
    font-size: 12.5px;
    white-space: nowrap;
  }
</style>
