<script lang="ts">
  import { request, type Project } from '../backend';
  import Load from '../controls/Load.svelte';
  import Problems from '../frame/Problems.svelte';
  import { app } from '../state/app.svelte';
  import { t } from '../strings';
  import Exact from '../text/Exact.svelte';
  import Grants from './Grants.svelte';
  import Rules from './Rules.svelte';
  import TestCall from './TestCall.svelte';

  const { project }: { project: Project } = $props();
</script>

<section class="stack">
  <h2>{t.permissions.trust}</h2>
  <div class="row">
    <p class="grow muted">{project.trusted ? t.permissions.trusted : `${t.banners.trust} ${t.banners.trustHint}`}</p>
    <button class="button" onclick={() => app.trust(!project.trusted)}>
      {project.trusted ? t.permissions.distrust : t.banners.trustAction}
    </button>
  </div>
</section>

<Load read={() => request({ type: 'read_permissions', project: project.path })}>
  {#snippet children({ rules, problems, local_grants, other_grants, decisions }, reload)}
    {#if problems.length}<div class="note"><Problems {problems} /></div>{/if}
    <Rules project={project.path} {rules} onchange={reload} />
    <TestCall project={project.path} />
    <Grants {project} local={local_grants} other={other_grants} />
    <section class="stack">
      <h2>{t.permissions.decisions}</h2>
      <ul class="box list">
        {#each decisions as { at, tool, target, allowed, asked, reason }, index (index)}
          <li>
            <div class="row">
              <strong>{tool}</strong>
              <code class="clip grow" title={target}><Exact text={target} /></code>
              <small>{t.moment(at)}</small>
            </div>
            <small>
              <span class={allowed ? 'good' : 'bad'}>{t.permissions.decision(allowed, asked)}</span> · {t.phrase(
                reason,
              )}
            </small>
          </li>
        {:else}
          <li class="muted">{t.permissions.noDecisions}</li>
        {/each}
      </ul>
    </section>
  {/snippet}
</Load>
