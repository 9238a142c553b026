<!-- @component What the person should know about the project. None of it stands in the way of work. -->
<script lang="ts">
  import type { Project } from '../backend';
  import IconButton from '../controls/IconButton.svelte';
  import { app } from '../state/app.svelte';
  import { perform, view } from '../state/view.svelte';
  import { t } from '../strings';
  import Problems from './Problems.svelte';

  const { project }: { project: Project } = $props();

  const problems = $derived(
    [...(app.overview?.problems ?? []), ...project.problems].filter(
      (problem, index, all) =>
        all.findIndex(({ file, message }) => file === problem.file && message === problem.message) === index,
    ),
  );
  const problemsKey = $derived(JSON.stringify(problems));
  const tracking = $derived(project.tracking);
  const wanted = (banner: string) => !view.dismissed.has(`${project.path} ${banner}`);
</script>

{#snippet dismiss(banner: string)}
  <IconButton icon="cross" label={t.dismiss} onclick={() => view.dismissed.add(`${project.path} ${banner}`)} />
{/snippet}

<div class="banners">
  {#if project.tour}
    <div class="banner calm">
      <p class="grow"><strong>{t.banners.tour}</strong> {t.banners.tourHint}</p>
      {#if app.overview?.model}
        <button class="button" onclick={() => app.pickFolder()}>{t.welcome.open}</button>
      {:else}
        <button class="button" onclick={() => (view.dialog = { type: 'setup' })}>{t.welcome.setUp}</button>
      {/if}
    </div>
  {:else if !project.trusted && wanted('trust')}
    <div class="banner calm">
      <p class="grow"><strong>{t.banners.trust}</strong> {t.banners.trustHint}</p>
      <button class="button" onclick={() => app.trust(true)}>
        {t.banners.trustAction}
      </button>
      {@render dismiss('trust')}
    </div>
  {/if}
  {#if problems.length && wanted(problemsKey)}
    <div class="banner">
      <div class="grow"><Problems {problems} /></div>
      {@render dismiss(problemsKey)}
    </div>
  {/if}
  {#if tracking.type === 'snapshotting'}
    <div class="banner quiet">{t.banners.snapshotting(tracking.files)}</div>
  {:else if tracking.type !== 'ready' && wanted(tracking.type)}
    <div class="banner">
      <p class="grow">
        <strong>{tracking.type === 'failed' ? t.banners.trackingFailed : t.banners.tooLarge}</strong>
        {t.phrase(tracking.reason)}
      </p>
      <button class="button" onclick={() => perform({ type: 'track_anyway', project: project.path })}>
        {tracking.type === 'failed' ? t.tryAgain : t.banners.trackAnyway}
      </button>
      {@render dismiss(tracking.type)}
    </div>
  {/if}
  {#if app.mode === 'auto' && project.no_sandbox && wanted('sandbox')}
    <div class="banner">
      <p class="grow"><strong>{t.banners.noSandbox}</strong> {t.phrase(project.no_sandbox)}</p>
      {@render dismiss('sandbox')}
    </div>
  {/if}
</div>

<style>
  .banners {
    flex: none;
    max-height: 32vh;
    overflow-y: auto;
  }
  .banner {
    display: flex;
    align-items: center;
    gap: 8px;
    padding: 6px 14px 6px 20px;
    border-bottom: 1px solid var(--line);
    background: var(--warn-wash);
    font-size: 12.5px;
    overflow-wrap: anywhere;
  }
  .calm {
    background: var(--accent-wash);
  }
  .quiet {
    background: none;
    color: var(--muted);
  }
</style>
