<script lang="ts">
  import { attempt } from '../state/view.svelte';
  import { t } from '../strings';
  import IconButton from './IconButton.svelte';

  const { text, label }: { text: string; label: string } = $props();

  let copied = $state(false);

  async function copy() {
    copied = await attempt(() => navigator.clipboard.writeText(text));
    setTimeout(() => (copied = false), 1500);
  }
</script>

<IconButton icon={copied ? 'check' : 'copy'} label={copied ? t.markdown.copied : label} onclick={copy} />
