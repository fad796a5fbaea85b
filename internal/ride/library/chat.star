"""A team's chat, and the tools with which an agent uses it."""

load("@lib/pages.star", "PAGE", "page_of")

def chat(me, channels):
    """Returns empty channels, for the state's field chat. The agent posts as me."""
    return record(me = me, channels = {name: record(messages = big_list(), seen = 0) for name in channels})

def post(c, channel, author, text, at = None):
    """Adds a message to a channel, and returns it."""
    message = {"channel": channel, "author": author, "at": at, "text": text}
    c.channels[channel].messages.append(message)
    return message

def unseen(c, channel = None):
    """Counts the messages, in one channel or in all, that came since the agent last read it."""
    return sum([len(room.messages) - room.seen for name, room in c.channels.items() if channel in [None, name]])

def _named(c, channel):
    for name in c.channels:
        if name.lower().lstrip("#") == channel.strip().lower().lstrip("#"):
            return name
    failure(404, "There is no channel %s. There are: %s." % (channel, ", ".join(c.channels)))

def chat_tools(now = None, on_post = None, size = 20):
    """Declares list_channels, read_channel and post_message. now(s) dates a post, and on_post(s, message) sees it."""

    def list_channels(s):
        """List the chat's channels, with their counts of unread messages."""
        return {"channels": [{"name": name, "unread": unseen(s.chat, name)} for name in s.chat.channels]}

    def read_channel(s, channel, page):
        """Read a channel, newest first."""
        room = s.chat.channels[_named(s.chat, channel)]
        if page == 1:
            room.seen = len(room.messages)
        return page_of(range(len(room.messages) - 1, -1, -1), page, size, lambda i: room.messages[i], "messages")

    def post_message(s, channel, text):
        """Post a message to a channel."""
        name = _named(s.chat, channel)
        if not unseen(s.chat, name):
            s.chat.channels[name].seen += 1
        message = post(s.chat, name, s.chat.me, text, now(s) if now else None)
        if on_post:
            on_post(s, message)
        return {"status": "posted"}

    tool("list_channels", list_channels)
    tool("read_channel", read_channel, channel = text("The channel's name."), page = PAGE)
    tool("post_message", post_message, channel = text("The channel's name."), text = text("The message."))
