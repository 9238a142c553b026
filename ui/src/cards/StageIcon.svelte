<script lang="ts">
  import Icon, { type IconName } from '../controls/Icon.svelte';
  import { t } from '../strings';
  import type { Stage } from './stage';

  const { stage }: { stage: Stage } = $props();

  const looks: Record<Stage, [IconName, string]> = {
    streaming: ['pencil', 'muted'],
    queued: ['clock', 'muted'],
    asking: ['clock', 'warn'],
    questioning: ['clock', 'warn'],
    delegating: ['spinner', 'muted'],
    snapshotting: ['clock', 'muted'],
    running: ['spinner', 'muted'],
    succeeded: ['check', 'good'],
    failed: ['cross', 'bad'],
    refused: ['ban', 'bad'],
    interrupted: ['stop', 'muted'],
  };
</script>

<span class={looks[stage][1]} role="img" aria-label={t.card.states[stage]}><Icon name={looks[stage][0]} /></span>
