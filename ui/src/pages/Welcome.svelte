<!-- @component The first screen, and the blank page of a new conversation: whatever step comes next. -->
<script lang="ts">
  import logo from '../../../icons/icon.svg';
  import Icon, { type IconName } from '../controls/Icon.svelte';
  import Problems from '../frame/Problems.svelte';
  import { app } from '../state/app.svelte';
  import { view } from '../state/view.svelte';
  import { t } from '../strings';

  const recent = $derived(app.overview?.recent.slice(0, 5) ?? []);
</script>

{#snippet choice(icon: IconName, name: string, hint: string, onclick: () => void, first: boolean)}
  <div class={['choice box row', { first }]}>
    <span class="badge"><Icon name={icon} size={16} /></span>
    <span><button {onclick}><strong>{name}</strong></button><small>{hint}</small></span>
  </div>
{/snippet}

<div class="welcome">
  <div class="stack">
    <div class="title">
      <img src={logo} alt="" width="64" height="64" />
      {#if app.project && !app.needsModel}
        <h2>{t.welcome.ready(app.project.name)}</h2>
        <p class="muted">{t.welcome.readyHint}</p>
      {:else}
        <svelte:element this={app.project ? 'h2' : 'h1'}>{t.name}</svelte:element>
        <p class="muted">{t.welcome.pitch}</p>
      {/if}
    </div>
    {#if app.needsModel}
      {@render choice('key', t.welcome.setUp, t.welcome.setUpHint, () => (view.dialog = { type: 'setup' }), true)}
    {/if}
    {#if !app.project}
      {@render choice('folder', t.welcome.open, t.welcome.openHint, () => app.pickFolder(), !app.needsModel)}
    {/if}
    {#if app.needsModel || !app.project}
      {@render choice('play', t.welcome.tour, t.welcome.tourHint, () => app.startTour(), false)}
    {/if}
    {#if !app.project}
      {#if app.overview?.problems.length}<div class="note"><Problems problems={app.overview.problems} /></div>{/if}
      {#if recent.length}
        <section aria-label={t.welcome.recent}>
          <p><small>{t.welcome.recent}</small></p>
          {#each recent as { name, path } (path)}
            <button class="recent row" onclick={() => app.openFolder(path)}>
              {name}<small class="clip">{path}</small>
            </button>
          {/each}
        </section>
      {/if}
    {/if}
  </div>
</div>

<style>
  .welcome {
    display: flex;
    flex: 1;
    min-height: 0;
    padding: 20px;
    overflow-y: auto;
  }
  .stack {
    width: 100%;
    max-width: 500px;
    margin: auto;
  }
  .title {
    margin-bottom: 12px;
    text-align: center;
    text-wrap: balance;
    overflow-wrap: anywhere;
  }
  h1,
  h2 {
    margin-bottom: 4px;
    font-size: 22px;
    letter-spacing: -0.01em;
  }
  .choice button {
    outline: 0;
  }
  .choice button::after {
    content: '';
    position: absolute;
    inset: 0;
  }
  .choice:has(:focus-visible) {
    outline: 2px solid var(--accent);
  }
  .choice {
    position: relative;
    gap: 12px;
    padding: 11px 14px;
  }
  .choice:hover {
    border-color: var(--accent);
  }
  .choice small {
    display: block;
  }
  .badge {
    padding: 9px;
    border-radius: 9px;
    background: var(--accent-wash);
    color: var(--accent);
  }
  .first .badge {
    background: var(--accent);
    color: var(--on-accent);
  }
  section p,
  .recent {
    width: 100%;
    padding: 4px 14px;
    border-radius: 7px;
    white-space: nowrap;
  }
  .recent:hover {
    background: var(--hover);
  }
</style>
