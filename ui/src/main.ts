import { mount } from 'svelte';
import './styles/theme.css';
import './styles/base.css';
import App from './App.svelte';
import { app } from './state/app.svelte';

void app.start();
mount(App, { target: document.body });
