<!-- @component What the next request holds, and why. -->
<script lang="ts">
  import { request, type Cause, type ContextPart } from '../backend';
  import CopyButton from '../controls/CopyButton.svelte';
  import Fold from '../controls/Fold.svelte';
  import Load from '../controls/Load.svelte';
  import Some from '../controls/Some.svelte';
  import type { Transcript } from '../state/transcript.svelte';
  import { perform } from '../state/view.svelte';
  import { t } from '../strings';
  import LongText from '../text/LongText.svelte';

  const { transcript }: { transcript: Transcript } = $props();

  const COLOURS: Record<Cause, string> = {
    prompt: 'edge',
    instructions: 'keyword',
    tools: 'function',
    user: 'good',
    model: 'accent',
    result: 'warn-edge',
  };

  const conversation = $derived(transcript.id);
  const meter = $derived(transcript.conversation.meter);
  const revision = $derived(`${meter.context_used} ${transcript.busy}`);

  function byCause(all: ContextPart[]) {
    return (Object.keys(COLOURS) as Cause[]).flatMap((cause) => {
      const parts = all.filter((part) => part.cause === cause).sort((a, b) => b.tokens - a.tokens);
      const tokens = parts.reduce((sum, part) => sum + part.tokens, 0);
      return parts.length ? [{ cause, parts, tokens, colour: `var(--${COLOURS[cause]})` }] : [];
    });
  }
</script>

<div class="tools row">
  <p class="grow">{t.context.used(meter)}<br /><small>{t.context.inAll(meter)}</small></p>
  <button
    class="button"
    title={t.context.compactHint}
    disabled={transcript.busy}
    onclick={() => perform({ type: 'compact', conversation })}
  >
    {t.context.compact}
  </button>
</div>
<Load read={() => request({ type: 'read_context', conversation })} {revision}>
  {#snippet children(context)}
    {const causes = $derived(byCause(context.parts))}
    <div class="parts stack">
      <div class="bar">
        {#each causes as { cause, tokens, colour } (cause)}<span style:flex-grow={tokens} style:background={colour}
          ></span>{/each}
      </div>
      <small>{t.context.hint}</small>
      {#each causes as { cause, parts, tokens, colour } (cause)}
        <Fold label={t.context.causes[cause]}>
          {#snippet heading()}
            <span class="swatch" style:background={colour}></span>
            <strong class="grow">{t.context.causes[cause]}</strong><small>{t.tokens(tokens)}</small>
          {/snippet}
          <Some items={parts}>
            {#snippet children(part)}
              <Fold label={part.label}>
                {#snippet heading()}<span class="clip grow">{t.phrase(part.label)}</span><small>
                    {t.tokens(part.tokens)}
                  </small>{/snippet}
                <LongText text={part.text.replace(/^\n+/, '')} />
              </Fold>
            {/snippet}
          </Some>
        </Fold>
      {/each}
      <div class="exact">
        <Fold label={t.context.request}>
          {#snippet heading()}<strong>{t.context.request}</strong>{/snippet}
          {#snippet beside()}<CopyButton text={context.request} label={t.context.copy} />{/snippet}
          <LongText text={context.request} />
        </Fold>
      </div>
    </div>
  {/snippet}
</Load>

<style>
  .parts {
    gap: 6px;
    padding: 14px;
    overflow-y: auto;
    font-size: 13px;
  }
  .bar {
    display: flex;
    flex: none;
    gap: 2px;
    height: 10px;
    overflow: hidden;
    border-radius: 5px;
  }
  .bar span {
    min-width: 2px;
  }
  .swatch {
    width: 9px;
    height: 9px;
    border-radius: 2px;
  }
  strong {
    font-weight: 500;
  }
  .exact {
    padding-top: 8px;
    border-top: 1px solid var(--line);
  }
</style>
