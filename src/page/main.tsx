import { render } from 'preact';

render(<h1>unflap</h1>, document.body);
