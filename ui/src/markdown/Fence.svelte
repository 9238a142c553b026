<script lang="ts">
  import IconButton from '../controls/IconButton.svelte';
  import { attempt } from '../state/view.svelte';
  import { t } from '../strings';
  import Code from '../text/Code.svelte';

  const { code, language }: { code: string; language: string } = $props();

  let copied = $state(false);

  async function copy() {
    copied = await attempt(() => navigator.clipboard.writeText(code));
    setTimeout(() => (copied = false), 1500);
  }
</script>

<div class="fence box">
  <div class="row">
    <small class="clip grow">{language}</small>
    <IconButton icon={copied ? 'check' : 'copy'} label={copied ? t.markdown.copied : t.markdown.copy} onclick={copy} />
  </div>
  <Code {code} {language} />
</div>

<style>
  .row {
    margin-bottom: -6px;
    padding: 3px 4px 0 12px;
  }
</style>
