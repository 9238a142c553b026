<script lang="ts">
  import type { UndoScope } from '../backend';
  import { filesAreGone } from '../state/gone';
  import { view } from '../state/view.svelte';

  const { scope, label }: { scope: UndoScope; label: string } = $props();

  const gone = filesAreGone();
</script>

{#if !gone}<button class="link" onclick={() => view.undo(scope)}>{label}</button>{/if}
