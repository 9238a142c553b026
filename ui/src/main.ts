import { mount } from 'svelte';
import './styles/theme.css';
import './styles/base.css';
import App from './App.svelte';
import { connect } from './desktop/connect';
import { app } from './state/app.svelte';
import { language } from './strings';

document.documentElement.lang = language;
void connect(app.start());
mount(App, { target: document.body });
