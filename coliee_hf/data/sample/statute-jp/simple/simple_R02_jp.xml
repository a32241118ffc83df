<?xml version="1.0" encoding="UTF-8"?>
<dataset>
<pair id="R02-1-A" label="Y">
<article>3-2</article>
<t2>
徒弟名簿に載っている年少者は、成人と同様に、その職に用いる道具を買い入れることができる。
</t2>
</pair>
<pair id="R02-1-I" label="N">
<article>5</article>
<t2>
沈没した船に乗っていた者が二年以内に発見されないときは、その者は、その二年が満了した時に死亡したものとして扱われる。
</t2>
</pair>
<pair id="R02-1-U" label="N">
<article>8</article>
<t2>
ある商店が、商売をしておらず、その店の名を聞いたこともないＡに申込みを郵送した。Ａが五日間何も言わなければ、契約が成立する。
</t2>
</pair>
<pair id="R02-2-A" label="Y">
<article>9</article>
<article>10</article>
<t2>
土地の売買は、証書の証人が二人しかおらず、そのうちの一人がその証書によって利益を受ける者であるときは、無効である。
</t2>
</pair>
<pair id="R02-2-I" label="N">
<article>11</article>
<article>12</article>
<t2>
Ｂにだまされてボートを売ったＡは、欺罔を理由として契約を取り消した。この場合、Ａは、だまされた事情を知らずに代金を払ってＢからそのボートを買っていたＣから、これを取り上げることができる。
</t2>
</pair>
<pair id="R02-2-U" label="Y">
<article>17</article>
<t2>
代理人の権限は、代理人が破産すると失われる。
</t2>
</pair>
<pair id="R02-3-A" label="N">
<article>18</article>
<t2>
料理人は、五年前に払われるはずであった給料を、もはや訴えによって求めることができない。
</t2>
</pair>
<pair id="R02-3-I" label="N">
<article>25</article>
<article>26</article>
<t2>
海岸に漂着した積荷を満潮線より上に運び上げた者は、届出をすることを要せず、直ちにその所有者となる。
</t2>
</pair>
<pair id="R02-3-U" label="Y">
<article>28</article>
<t2>
Ａの牛が盗まれ、公認市場において日中にＢに売却された。この場合、Ａは、盗難の一週間後にその牛を取り戻すことができる。
</t2>
</pair>
<pair id="R02-4-A" label="Y">
<article>31</article>
<t2>
Ａは、Ｂの私有の畑を、一度も承諾を受けないまま、誰の目にも明らかな形で二十年間耕してきた。この畑は、今ではＡのものである。
</t2>
</pair>
<pair id="R02-4-I" label="N">
<article>34</article>
<t2>
公道への出口がない土地の所有者は、通行料を支払うことなく、任意の経路により隣の土地を横断することができる。
</t2>
</pair>
<pair id="R02-4-U" label="Y">
<article>37</article>
<t2>
持分を部外者に売却しようとする共有者は、まず他の共有者に対してその売渡しを申し出なければならない。
</t2>
</pair>
<pair id="R02-5-A" label="N">
<article>40</article>
<t2>
質入れされた物を公開の競りによって売却した債権者は、剰余金を自己のものとすることができる。
</t2>
</pair>
<pair id="R02-5-I" label="N">
<article>41</article>
<t2>
農場に抵当を有する債権者は、そこで刈り取られた小麦についても担保を有する。
</t2>
</pair>
<pair id="R02-5-U" label="Y">
<article>42</article>
<t2>
支払を遅延した債務者は、支払期日から起算して年六分の利息を支払う義務を負う。
</t2>
</pair>
<pair id="R02-6-A" label="Y">
<article>45</article>
<t2>
Ｃは、ＢのＡからの借金について請け人となった。Ａは、Ｃに断ることなく、Ｂの返済を一年待つことにした。この場合、Ｃは、もはや責任を負わない。
</t2>
</pair>
<pair id="R02-6-I" label="Y">
<article>47</article>
<article>48</article>
<t2>
買主は、原則として、引渡しから六十日以内に通知して、隠れた欠陥を理由に代金を減額することができるが、物品が公開の競りで売却されたものであるときは、減額することができない。
</t2>
</pair>
<pair id="R02-6-U" label="N">
<article>51</article>
<t2>
借家人が同意を得ないで一室を転貸したときは、家主は、賃貸借を終了させることができる。
</t2>
</pair>
<pair id="R02-7-A" label="Y">
<article>52</article>
<t2>
隣人に危険を及ぼす借家人については、賃貸借が終了した後であれば、二月に立ち退かせることができる。
</t2>
</pair>
<pair id="R02-7-I" label="Y">
<article>53</article>
<t2>
Ａは、Ｂにはしごをただで使わせていたところ、Ｂは、これをＣに又貸しし、はしごはＣの庭で落雷により焼失した。この場合、Ｂは、Ａにはしごの弁償をしなければならない。
</t2>
</pair>
<pair id="R02-7-U" label="N">
<article>54</article>
<t2>
ホテルは、一切責めを負わない旨の貼り紙を出していれば、盗まれたかばんの持ち主に弁償する必要はない。
</t2>
</pair>
<pair id="R02-8-A" label="N">
<article>56</article>
<article>57</article>
<t2>
動物の飼い主は、他人に害を加えた他の者と同様に、不注意があった場合に限り責任を負う。
</t2>
</pair>
</dataset>
