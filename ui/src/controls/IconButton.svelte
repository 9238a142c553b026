<script lang="ts">
  import Icon, { type IconName } from './Icon.svelte';

  const {
    icon,
    label,
    onclick,
    disabled = false,
  }: { icon: IconName; label: string; onclick: () => void; disabled?: boolean } = $props();
</script>

<button type="button" class="icon-button" aria-label={label} title={label} {disabled} {onclick}>
  <Icon name={icon} />
</button>
