<script lang="ts">
  import { request } from '../backend';
  import Load from '../controls/Load.svelte';
  import { perform, view } from '../state/view.svelte';
  import { t } from '../strings';
  import ProviderSetup from './ProviderSetup.svelte';

  function askToClear(reload: () => void) {
    view.confirm({
      title: t.settings.clearTitle,
      hint: t.settings.outputsHint,
      action: t.settings.clearAction,
      confirm: () => perform({ type: 'clear_outputs' }).then(reload),
    });
  }
</script>

<section class="stack">
  <h2>{t.settings.model}</h2>
  <ProviderSetup />
</section>

<section class="stack">
  <h2>{t.settings.storage}</h2>
  <Load read={() => request({ type: 'storage_use' })}>
    {#snippet children(use, reload)}
      <ul class="box list">
        <li class="row">
          <p class="grow">
            {t.settings.outputs} · <strong>{t.bytes(use.output_bytes)}</strong><br /><small>
              {t.settings.outputsHint}
            </small>
          </p>
          <button class="button" disabled={!use.output_bytes} onclick={() => askToClear(reload)}>
            {t.settings.clear}
          </button>
        </li>
        <li>
          {t.settings.versions} · <strong>{t.bytes(use.version_bytes)}</strong><br /><small>
            {t.settings.versionsHint}
          </small>
        </li>
      </ul>
    {/snippet}
  </Load>
</section>
