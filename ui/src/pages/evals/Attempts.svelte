<!-- @component A task's attempts, each with its verdict and its transcript. -->
<script lang="ts">
  import { SvelteSet } from 'svelte/reactivity';
  import type { EvalAttempt, EvalTask } from '../../backend';
  import Steps from '../../cards/Steps.svelte';
  import { declareFilesGone } from '../../state/gone';
  import { t } from '../../strings';
  import Exact from '../../text/Exact.svelte';
  import { words } from './strings';

  const { task, attempts }: { task: EvalTask; attempts: EvalAttempt[] } = $props();

  declareFilesGone();

  const tones = { passed: 'good', failed: 'bad', unfinished: 'warn' };
  const open = new SvelteSet<number>();
</script>

<div class="stack attempts">
  <p class="prose">{task.prompt}</p>
  {#each attempts as { repeat, verdict, reasons, answer, feedback, conversation } (repeat)}
    <div class="stack attempt">
      <div class="row">
        <strong>{words.attempt(repeat)}</strong>
        <span class={tones[verdict]}>{words.verdicts[verdict]}</span>
        {#if conversation !== null}
          <button
            class="link push"
            aria-expanded={open.has(repeat)}
            onclick={() => open.delete(repeat) || open.add(repeat)}
          >
            {words.transcript}
          </button>
        {/if}
      </div>
      {#each reasons as text, index (index)}<pre class="muted"><Exact text={t.phrase(text)} multiline /></pre>{/each}
      {#if answer}<p class="prose"><span class="muted">{words.answer}:</span> {answer}</p>{/if}
      {#if feedback}<p class="prose"><span class="muted">{words.feedback}:</span> {feedback}</p>{/if}
      {#if conversation !== null && open.has(repeat)}
        <div class="stack steps"><Steps {conversation} whole grouped={false} /></div>
      {/if}
    </div>
  {:else}
    <p class="muted">{words.notRun}</p>
  {/each}
</div>

<style>
  .attempts {
    padding-block: 4px;
    font-variant-numeric: normal;
    white-space: normal;
  }
  .attempt,
  .steps {
    gap: 5px;
  }
  .prose {
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
</style>
