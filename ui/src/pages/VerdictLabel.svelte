<script lang="ts">
  import type { Verdict } from '../backend';
  import { t } from '../strings';

  const { verdict }: { verdict: Verdict } = $props();
</script>

<span class={verdict}>{t.permissions.verdicts[verdict]}</span>

<style>
  span {
    flex: none;
    min-width: 52px;
    padding: 1px 8px;
    border-radius: 99px;
    font-size: 12px;
    font-weight: 500;
    text-align: center;
  }
  .allow {
    background: var(--added);
    color: var(--good);
  }
  .ask {
    background: var(--warn-wash);
    color: var(--warn);
  }
  .deny {
    background: var(--removed);
    color: var(--bad);
  }
</style>
