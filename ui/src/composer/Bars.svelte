<!-- @component What waits above the message box: a plan, several calls, tasks, jobs, messages. -->
<script lang="ts">
  import type { Mode } from '../backend';
  import { scrollsByKey } from '../controls/scrolling';
  import { app } from '../state/app.svelte';
  import type { Transcript } from '../state/transcript.svelte';
  import { perform, view, type PendingCall } from '../state/view.svelte';
  import { t } from '../strings';
  import Exact from '../text/Exact.svelte';
  import Queue from './Queue.svelte';
  import Tasks from './Tasks.svelte';

  const { transcript }: { transcript: Transcript } = $props();

  /** Subagents' calls too. */
  const pending = $derived(
    [transcript, ...app.watched]
      .flatMap(({ entries }) => entries)
      .flatMap(({ id, body }): PendingCall[] =>
        body.type === 'call' && body.card.state.type === 'asking'
          ? [{ id, tool: body.card.tool, prompt: body.card.state.prompt }]
          : [],
      ),
  );
  const planned = $derived.by(() => {
    const { mode, activity } = transcript.conversation;
    const last = transcript.entries.at(-1);
    return (
      mode === 'plan' && activity.type === 'idle' && last?.body.type === 'text' && last.id !== transcript.modeChangedAt
    );
  });

  async function approve(mode: Mode) {
    view.messageBox?.focus();
    if (await app.setMode(mode)) await app.send(t.composer.goAhead);
  }
</script>

{#if planned}
  <div class="note plan row wrap">
    <span class="words">{t.composer.plan}</span>
    <button class="button primary" onclick={() => approve('ask')}>{t.composer.approvals.ask}</button>
    <button class="button" onclick={() => approve('edits')}>{t.composer.approvals.edits}</button>
  </div>
{/if}
{#if pending.length > 1}
  <div class="note row">
    <span class="grow">{t.prompt.waiting(pending.length)}</span>
    <button class="link" onclick={() => (view.dialog = { type: 'answer', calls: pending })}>{t.prompt.together}</button>
  </div>
{/if}
{#if transcript.conversation.tasks.length}<Tasks tasks={transcript.conversation.tasks} />{/if}
{#if transcript.jobs.length}
  <details class="box tray">
    <summary>{t.composer.jobs(transcript.jobs.filter((job) => job.running).length)}</summary>
    <ul {@attach scrollsByKey}>
      {#each transcript.jobs as job (job.id)}
        <li>
          <div class="row">
            <span class="muted">{job.id}</span>
            <code class="clip grow" title={job.command}><Exact text={job.command} /></code>
            <span class="muted">{t.phrase(job.status)}</span>
            {#if job.running}
              <button
                class="link"
                aria-label={t.composer.stopJob(job.id)}
                onclick={() => perform({ type: 'stop_job', conversation: transcript.id, job: job.id })}
              >
                {t.composer.stop}
              </button>
            {/if}
          </div>
          {#each job.tail.slice(-3) as text, index (index)}<p class="mono clip muted">{text}</p>{/each}
        </li>
      {/each}
    </ul>
  </details>
{/if}
{#if transcript.conversation.queued.length}<Queue {transcript} />{/if}

<style>
  .note {
    padding-block: 6px;
    font-size: 13px;
  }
  .plan {
    background: var(--accent-wash);
  }
  .words {
    flex: 1 1 200px;
  }
  li {
    padding: 6px 12px;
    border-top: 1px solid var(--line);
    white-space: nowrap;
  }
</style>
