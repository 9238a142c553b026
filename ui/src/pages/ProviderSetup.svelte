<script lang="ts">
  import { request } from '../backend';
  import Load from '../controls/Load.svelte';
  import { app } from '../state/app.svelte';
  import { t } from '../strings';
  import ProviderFields from './ProviderFields.svelte';

  const { ondone }: { ondone?: () => void } = $props();

  let chosen = $state(app.overview?.model?.provider);
</script>

<Load read={() => request({ type: 'list_providers' })}>
  {#snippet children(presets, reload)}
    {const preset = $derived(
      presets.find(({ name }) => name === chosen) ?? presets.find(({ key }) => key.type === 'variable') ?? presets[0],
    )}
    <label class="field">
      {t.setup.provider}
      <select bind:value={() => preset?.name, (name) => (chosen = name)}>
        {#each presets as { name, label } (name)}<option value={name}>{label}</option>{/each}
      </select>
    </label>
    {#if preset}
      <!-- A key typed for one provider must not go to the next. -->
      {#key preset.name}<ProviderFields {preset} onsaved={reload} {ondone} />{/key}
    {/if}
  {/snippet}
</Load>
