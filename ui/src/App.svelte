<script lang="ts">
  import { messageOf } from './backend';
  import Composer from './composer/Composer.svelte';
  import Failure from './controls/Failure.svelte';
  import IconButton from './controls/IconButton.svelte';
  import Dialogs from './dialogs/Dialogs.svelte';
  import Banners from './frame/Banners.svelte';
  import Header from './frame/Header.svelte';
  import Sidebar from './frame/Sidebar.svelte';
  import Permissions from './pages/Permissions.svelte';
  import Settings from './pages/Settings.svelte';
  import Tools from './pages/tools/Tools.svelte';
  import Welcome from './pages/Welcome.svelte';
  import Panel from './panel/Panel.svelte';
  import { app } from './state/app.svelte';
  import { view } from './state/view.svelte';
  import { t } from './strings';
  import Transcript from './transcript/Transcript.svelte';

  const panel = $derived(view.panel);
  const path = $derived(app.project?.path);

  $effect(() => {
    if (app.transcript && view.page === 'conversation') app.attention.seen(app.transcript.id);
  });
</script>

<div class={['window', { 'with-panel': panel, 'wide-panel': panel?.tab === 'changes' && view.sideBySide }]}>
  {#if app.startError}
    <main class="alone"><Failure message={app.startError} retry={() => app.start()} /></main>
  {:else if app.project}
    <div class="sidebar"><Sidebar project={app.project} /></div>
    <main>
      <Header />
      {#key path}
        {#if view.page === 'conversation'}
          <Banners project={app.project} />
          {#if app.transcript}
            {#key app.transcript}<Transcript transcript={app.transcript} />{/key}
          {:else}
            <Welcome />
          {/if}
          <Composer />
        {:else}
          <div class="page">
            <div class="column">
              {#if view.page === 'tools'}<Tools project={app.project} />
              {:else if view.page === 'evals'}
                {#await import('./pages/evals/Evals.svelte') then { default: Evals }}
                  <Evals project={app.project} />
                {:catch error}
                  <Failure message={messageOf(error)} />
                {/await}
              {:else if view.page === 'permissions'}<Permissions project={app.project} />
              {:else}<Settings />{/if}
            </div>
          </div>
        {/if}
      {/key}
    </main>
    {#if panel}<Panel {panel} transcript={view.page === 'conversation' ? app.transcript : null} />{/if}
  {:else if app.started}
    <main><Welcome /></main>
  {/if}
</div>

{#if view.error}
  <div class="error note bad row" role="alert">
    <span class="grow">{view.error}</span>
    <IconButton icon="cross" label={t.dismiss} onclick={() => (view.error = null)} />
  </div>
{/if}
<Dialogs />

<style>
  .window {
    --panel-width: clamp(390px, 33vw, 760px);
    display: flex;
    height: 100%;
  }
  .wide-panel {
    --panel-width: min(62vw, 100vw - 400px);
  }
  .sidebar {
    flex: none;
    width: clamp(190px, 17vw, 240px);
  }
  .wide-panel .sidebar {
    display: none;
  }
  main {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-width: 0;
  }
  .alone {
    align-items: center;
    justify-content: center;
    padding: 20px;
  }
  .page {
    overflow-y: auto;
  }
  .page > .column {
    display: flex;
    flex-direction: column;
    gap: 28px;
    padding-block: 22px 40px;
  }
  .error {
    position: fixed;
    z-index: 9;
    top: 8px;
    left: 50%;
    width: max-content;
    max-width: min(640px, 90vw);
    padding-block: 5px;
    padding-right: 5px;
    border: 1px solid var(--bad);
    box-shadow: var(--shadow);
    transform: translateX(-50%);
  }
  @media (max-width: 1120px) {
    .with-panel .sidebar {
      display: none;
    }
  }
</style>
