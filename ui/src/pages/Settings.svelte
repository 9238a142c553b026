<script lang="ts">
  import { request } from '../backend';
  import Load from '../controls/Load.svelte';
  import { zoom, ZOOMS } from '../desktop/zoom.svelte';
  import { perform, view } from '../state/view.svelte';
  import { chooseLanguage, chosenLanguage, LANGUAGES, t } from '../strings';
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
  <h2>{t.settings.appearance}</h2>
  <div class="row">
    <label class="field grow">
      {t.settings.language}
      <select bind:value={() => chosenLanguage, chooseLanguage}>
        <option value="">{t.settings.system}</option>
        {#each Object.entries(LANGUAGES) as [value, name] (value)}<option {value} lang={value}>{name}</option>{/each}
      </select>
    </label>
    <label class="field grow">
      {t.settings.zoom}
      <select bind:value={zoom.percent}>
        {#each ZOOMS as value (value)}<option {value}>{value}%</option>{/each}
      </select>
    </label>
  </div>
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
